/* Reading a field's scent: to climb it, to show it and to save it. */
#include "base/random.h"
#include "diffusion/kernels.h"

#define SIGN_BIT 0x80000000U
#define FRACTION_MASK 0x007fffffU
#define STRAIGHT_STEPS 0x0fU
#define SAVED_CELL_SIZE 8
/* SW_FIELD_MAX_STRENGTH is below 2^100. */
#define HIGHEST_LEVEL (SW_LEVEL_OF_ONE + 100)

/* A scent, whatever the form. Zero is all zeros. */
typedef struct parts {
    uint32_t sign_and_fraction; /* where a float32 has them */
    int32_t level;
} parts;

SW_INLINE parts read_slot(const sw_field *field, int32_t slot) {
    uint32_t word = (uint32_t)field->now.words[slot];
    int32_t level = field->wide ? field->now.levels[slot] : sw_level(word, field->base);
    word -= field->wide ? sw_base_bits(level) : 0;
    return (parts){level == 0 ? 0 : word & (SIGN_BIT | FRACTION_MASK), level};
}

/* A number that is ordered as the scents are. */
SW_INLINE int64_t rank(const sw_field *field, int32_t slot) {
    parts scent = read_slot(field, slot);
    int64_t size = (int64_t)scent.level << SW_FRACTION_BITS | (scent.sign_and_fraction & FRACTION_MASK);
    return scent.sign_and_fraction & SIGN_BIT ? -size : size;
}

/* The directions, among `moves`, of the strongest neighbours, if they are stronger than the cell itself. */
static uint32_t strongest_wide(const sw_field *field, int32_t own, const int32_t *around, uint32_t moves) {
    int64_t best = rank(field, own) + 1;
    uint32_t strongest = 0;
    for (int direction = 0; direction < 8; direction++) {
        int64_t other = moves >> direction & 1 ? rank(field, around[direction]) : INT64_MIN;
        strongest = (other > best ? 0 : strongest) | (uint32_t)(other >= best) << direction;
        best = other > best ? other : best;
    }
    return strongest;
}

SW_INLINE uint32_t strongest_plain(const sw_field *field, int32_t own, const int32_t *around,
                                   uint32_t moves) {
    const int32_t *words = field->now.words;
    float here = sw_float_from_bits((uint32_t)words[own]), best = here, others[8];
    for (int direction = 0; direction < 8; direction++) {
        others[direction] =
            sw_float_from_bits((uint32_t)words[moves >> direction & 1 ? around[direction] : own]);
        best = others[direction] > best ? others[direction] : best;
    }
    uint32_t strongest = 0;
    for (int direction = 0; direction < 8; direction++) {
        strongest |= (uint32_t)(others[direction] >= best) << direction;
    }
    return best > here ? strongest : 0;
}

/* A cell and its image under a half turn draw the same lot, and read it with opposite directions. */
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
    sw_random lot = {(uint64_t)(image < place ? image : place)};
    return choices[sw_random_below(&lot, count)];
}

int sw_field_uphill(const sw_field *field, int32_t cell) {
    int32_t pitch = field->pitch, row = sw_field_row(field, cell);
    const int32_t *column = field->column_slot + (cell - row * field->grid->stride);
    int32_t west = row * pitch + column[-1], own = row * pitch + column[0], east = row * pitch + column[1];
    const int32_t around[8] = {east,         own + pitch,  west,         own - pitch,
                               east + pitch, west + pitch, west - pitch, east - pitch};
    uint32_t moves = field->grid->moves[cell];
    uint32_t strongest =
        field->wide ? strongest_wide(field, own, around, moves) : strongest_plain(field, own, around, moves);
    if (SW_UNLIKELY(strongest & (strongest - 1))) {
        return break_tie(field->grid, cell, strongest);
    }
    return strongest == 0 ? -1 : sw_trailing_zeros(strongest);
}

static int32_t slot_at(const sw_field *field, int32_t x, int32_t y) {
    return (y + 1) * field->pitch + field->column_slot[x + 1];
}

void sw_field_read_row(const sw_field *field, int32_t y, sw_scent *row) {
    for (int32_t x = 0; x < field->grid->width; x++) {
        parts scent = read_slot(field, slot_at(field, x, y));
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

void sw_field_save(const sw_field *field, void *bytes) {
    unsigned char *next = bytes;
    for (int32_t y = 0; y < field->grid->height; y++) {
        for (int32_t x = 0; x < field->grid->width; x++, next += SAVED_CELL_SIZE) {
            parts scent = read_slot(field, slot_at(field, x, y));
            put_word(next, scent.sign_and_fraction);
            put_word(next + 4, (uint32_t)scent.level);
        }
    }
}

static bool could_be_saved(const sw_field *field, const unsigned char *next) {
    const sw_grid *grid = field->grid;
    uint32_t lowest = field->precision == SW_PRECISION_FLOAT32 ? SW_LEVEL_BIAS + 1 : 1;
    for (int32_t y = 0; y < grid->height; y++) {
        for (int32_t x = 0; x < grid->width; x++, next += SAVED_CELL_SIZE) {
            uint32_t rest = get_word(next), level = get_word(next + 4);
            bool is_scent = level >= lowest && level <= HIGHEST_LEVEL &&
                            (rest & ~(SIGN_BIT | FRACTION_MASK)) == 0 &&
                            (grid->terrain[sw_grid_cell(grid, x, y)] & SW_PASSABLE);
            if (!is_scent && (rest | level) != 0) {
                return false;
            }
        }
    }
    return true;
}

sw_status sw_field_load(sw_field *field, const void *bytes, size_t size) {
    if (size != sw_field_state_size(field) || !could_be_saved(field, bytes)) {
        return SW_INVALID;
    }
    /* An automatic field narrows at its next step, if it can. */
    field->wide = field->precision != SW_PRECISION_FLOAT32;
    field->until_survey = 0;
    int32_t base = field->wide ? 0 : field->base;
    const unsigned char *next = bytes;
    for (int32_t y = 0; y < field->grid->height; y++) {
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
