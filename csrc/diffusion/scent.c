/* Reading a field's scent: to climb it, to show it and to save it. */
#include "base/random.h"
#include "diffusion/kernels.h"

#define SIGN_BIT 0x80000000U
#define FRACTION_MASK 0x007fffffU
#define STRAIGHT_STEPS 0x0fU
#define SAVED_CELL_SIZE 8
/* SW_FIELD_MAX_STRENGTH is below 2^100. */
#define MAX_LEVEL (SW_LEVEL_OF_ONE + 100)

/* A scent, whatever the form. Zero is all zeros. */
typedef struct parts {
    uint32_t sign_and_fraction; /* where a float32 has them */
    int32_t level;
} parts;

static int32_t slot_at(const sw_field *field, int32_t x, int32_t y) {
    return (y + 1) * field->pitch + field->column_slot[x + 1];
}

SW_INLINE parts read_cell(const sw_field *field, int32_t x, int32_t y) {
    sw_wide_scent scent = sw_field_scent(field, y, slot_at(field, x, y));
    return (parts){scent.level == 0 ? 0 : scent.word - sw_base_bits(scent.level), scent.level};
}

/* A cell and its image under a half turn draw the same random number, and so pick opposite directions. */
static SW_NOINLINE int break_tie(const sw_grid *grid, int32_t cell, uint32_t tied) {
    int32_t x = sw_grid_x(grid, cell), y = sw_grid_y(grid, cell);
    int32_t place = y * grid->width + x, image = grid->width * grid->height - 1 - place;
    int turn = image < place ? 2 : 0;
    tied = tied & STRAIGHT_STEPS ? tied & STRAIGHT_STEPS : tied;
    int choices[8] = {0};
    uint32_t count = 0;
    for (int direction = 0; direction < 8; direction++) {
        if (tied >> (direction ^ turn) & 1) {
            choices[count++] = direction ^ turn;
        }
    }
    sw_random random = {(uint64_t)(image < place ? image : place)};
    return choices[sw_random_below(&random, count)];
}

uint32_t sw_field_uphill_steps(const sw_field *field, int32_t cell) {
    return field->kernels->uphill_steps(field, cell);
}

int sw_field_uphill(const sw_field *field, int32_t cell) {
    uint32_t steps = sw_field_uphill_steps(field, cell);
    if (SW_UNLIKELY(steps & (steps - 1))) {
        return break_tie(field->grid, cell, steps);
    }
    return steps == 0 ? -1 : sw_trailing_zeros(steps);
}

void sw_field_read_row(const sw_field *field, int32_t y, sw_scent *row) {
    for (int32_t x = 0; x < field->grid->width; x++) {
        parts scent = read_cell(field, x, y);
        float fraction = sw_float_from_bits(scent.sign_and_fraction | sw_float_bits(1));
        row[x] = scent.level == 0 ? (sw_scent){0, 0} : (sw_scent){fraction, scent.level - SW_LEVEL_OF_ONE};
    }
}

/* Saved scent is row by row, and each cell is its two parts as little-endian 32-bit words. */
size_t sw_field_state_size(const sw_field *field) {
    return (size_t)field->grid->width * (size_t)field->grid->height * SAVED_CELL_SIZE;
}

static void put_word(unsigned char *bytes, uint32_t word) {
    for (int i = 0; i < 4; i++) {
        bytes[i] = (unsigned char)(word >> 8 * i);
    }
}

static uint32_t get_word(const unsigned char *bytes) {
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

sw_status sw_field_save(const sw_field *field, void *bytes, const sw_interrupt *interrupt) {
    unsigned char *next = bytes;
    for (int32_t y = 0; y < field->grid->height; y++) {
        SW_TRY(sw_poll_row(y, interrupt));
        for (int32_t x = 0; x < field->grid->width; x++, next += SAVED_CELL_SIZE) {
            parts scent = read_cell(field, x, y);
            put_word(next, scent.sign_and_fraction);
            put_word(next + 4, (uint32_t)scent.level);
        }
    }
    return SW_OK;
}

static sw_status check_saved(const sw_field *field, const unsigned char *next,
                             const sw_interrupt *interrupt) {
    const sw_grid *grid = field->grid;
    uint32_t lowest = field->precision == SW_PRECISION_FLOAT32 ? SW_LEVEL_BIAS + 1 : 1;
    for (int32_t y = 0; y < grid->height; y++) {
        SW_TRY(sw_poll_row(y, interrupt));
        for (int32_t x = 0; x < grid->width; x++, next += SAVED_CELL_SIZE) {
            uint32_t rest = get_word(next), level = get_word(next + 4);
            bool is_scent = level >= lowest && level <= MAX_LEVEL &&
                            (rest & ~(SIGN_BIT | FRACTION_MASK)) == 0 &&
                            (grid->terrain[sw_grid_cell(grid, x, y)] & SW_PASSABLE);
            if (!is_scent && (rest | level) != 0) {
                return SW_INVALID;
            }
        }
    }
    return SW_OK;
}

/* Before every cell is overwritten. An automatic field narrows at its next step, if it can. */
static sw_status take_widest_form(sw_field *field, const sw_interrupt *interrupt) {
    SW_TRY(sw_field_map_memory(field, interrupt));
    field->wide = field->precision != SW_PRECISION_FLOAT32;
    field->tiled = false;
    field->span_is_kept = false;
    field->until_survey = 0;
    return SW_OK;
}

sw_status sw_field_clear(sw_field *field, const sw_interrupt *interrupt) {
    SW_TRY(take_widest_form(field, interrupt));
    size_t row_size = (size_t)field->pitch * sizeof(int32_t);
    for (int32_t y = 0; y < field->grid->height; y++) {
        SW_TRY(sw_poll_row(y, interrupt));
        memset(field->now.words + (y + 1) * field->pitch, 0, row_size);
        if (field->wide) {
            memset(field->now.levels + (y + 1) * field->pitch, 0, row_size);
        }
    }
    return SW_OK;
}

sw_status sw_field_load(sw_field *field, const void *bytes, size_t size, const sw_interrupt *interrupt) {
    SW_TRY(size == sw_field_state_size(field) ? check_saved(field, bytes, interrupt) : SW_INVALID);
    SW_TRY(take_widest_form(field, interrupt));
    int32_t base = field->wide ? 0 : field->base;
    const unsigned char *next = bytes;
    for (int32_t y = 0; y < field->grid->height; y++) {
        SW_TRY(sw_poll_row(y, interrupt));
        for (int32_t x = 0; x < field->grid->width; x++, next += SAVED_CELL_SIZE) {
            int32_t slot = slot_at(field, x, y), level = (int32_t)get_word(next + 4);
            field->now.words[slot] = level == 0 ? 0 : (int32_t)(get_word(next) + sw_base_bits(level - base));
            if (field->wide) {
                field->now.levels[slot] = level;
            }
        }
    }
    return SW_OK;
}
