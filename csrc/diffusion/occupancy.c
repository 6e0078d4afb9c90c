#include "diffusion/occupancy.h"

#include "base/memory.h"
#include "diffusion/storage.h"
#include "grid/sight.h"

#include <string.h>

/* At this rate a cell counts as much as each of its neighbours. */
#define RATE 0.2F
/* Every route counts as this many steps longer, so that a few cells close by do not outweigh a long trail. */
#define HEAD_START 10
/* A route with less than this share of the best one's chance a step would only distract the other searchers.
 */
#define WORTHWHILE 0.25
/* A chance that is less than any worth a search, but far from the least that a float can hold. */
#define FAINT 1e-12F

/* The field is always in the plain form, so its words are floats. None is negative, so they compare as the
 * floats do. */
static int32_t *word_at(const sw_field *field, int32_t x, int32_t y) {
    return &field->now.words[(y + 1) * field->pitch + field->column_slot[x + 1]];
}

/* With these weights a cell becomes the mean of itself and the floor beside it. */
static sw_status turn_back_at_walls(sw_field *field, const sw_interrupt *interrupt) {
    const sw_grid *grid = field->grid;
    for (int32_t y = 0; y < grid->height; y++) {
        for (int32_t x = 0, cell = sw_grid_cell(grid, 0, y); x < grid->width; x++, cell++) {
            unsigned moves = grid->moves[cell];
            unsigned open = 1 + (moves & 1) + (moves >> 1 & 1) + (moves >> 2 & 1) + (moves >> 3 & 1);
            field->weights[sw_field_slot(field, cell)] *= 5 / (float)open;
        }
        SW_TRY(sw_poll_row(y, interrupt));
    }
    return SW_OK;
}

sw_status sw_occupancy_create(const sw_grid *grid, const sw_interrupt *interrupt, sw_field **field) {
    SW_TRY(sw_field_create(grid, (sw_field_settings){RATE, 0, SW_PRECISION_FLOAT32}, interrupt, field));
    if (turn_back_at_walls(*field, interrupt) != SW_OK) {
        sw_field_destroy(*field);
        *field = NULL;
        return SW_INTERRUPTED;
    }
    return SW_OK;
}

void sw_occupancy_take_terrain(sw_field *field) {
    sw_field_take_terrain(field, field->grid);
    turn_back_at_walls(field, NULL);
}

void sw_occupancy_fill(sw_field *field, float value, const sw_interrupt *interrupt) {
    const sw_grid *grid = field->grid;
    field->span_is_kept = false;
    for (int32_t y = 0; y < grid->height && sw_poll_row(y, interrupt) == SW_OK; y++) {
        const uint8_t *terrain = grid->terrain + sw_grid_cell(grid, 0, y);
        for (int32_t x = 0; x < grid->width; x++) {
            *word_at(field, x, y) = terrain[x] & SW_PASSABLE ? (int32_t)sw_float_bits(value) : 0;
        }
    }
}

void sw_occupancy_raise(sw_field *field, const int32_t *cells, int32_t count, float value) {
    int32_t least = (int32_t)sw_float_bits(value);
    field->span_is_kept = false;
    for (int32_t i = 0; i < count; i++) {
        int32_t *word = &field->now.words[sw_field_slot(field, cells[i])];
        *word = *word > least || !(field->grid->terrain[cells[i]] & SW_PASSABLE) ? *word : least;
    }
}

bool sw_occupancy_look(sw_field *field, bool *seen, sw_vec eye, float radius, const sw_interrupt *interrupt) {
    const sw_grid *grid = field->grid;
    int32_t under = sw_grid_cell(grid, (int32_t)eye.x, (int32_t)eye.y);
    bool any_new = !seen[under];
    seen[under] = true;
    *word_at(field, (int32_t)eye.x, (int32_t)eye.y) = 0;
    int32_t bottom = (int32_t)sw_min(eye.y + radius, (float)grid->height - 1);
    for (int32_t y = (int32_t)sw_max(eye.y - radius, 0); y <= bottom; y++) {
        float down = (float)y + 0.5F - eye.y, reach = sqrtf(sw_max(radius * radius - down * down, 0));
        int32_t right = (int32_t)sw_min(eye.x + reach, (float)grid->width - 1);
        for (int32_t x = (int32_t)sw_max(eye.x - reach, 0); x <= right; x++) {
            int32_t *word = word_at(field, x, y), cell = sw_grid_cell(grid, x, y);
            float centre = (float)x + 0.5F;
            bool matters = *word != 0 || (!seen[cell] && grid->terrain[cell] & SW_PASSABLE);
            if (matters && fabsf(centre - eye.x) < reach &&
                sw_line_is_clear(grid, eye.x, eye.y, centre, (float)y + 0.5F, SW_TRANSPARENT)) {
                *word = 0;
                any_new |= !seen[cell];
                seen[cell] = true;
            }
        }
        if (reach > 64 && sw_interrupted(interrupt)) {
            break;
        }
    }
    return any_new;
}

void sw_occupancy_keep_unseen(sw_field *field, const bool *seen, const sw_interrupt *interrupt) {
    const sw_grid *grid = field->grid;
    int32_t least = (int32_t)sw_float_bits(FAINT);
    field->span_is_kept = false;
    for (int32_t y = 0; y < grid->height && sw_poll_row(y, interrupt) == SW_OK; y++) {
        for (int32_t x = 0, cell = sw_grid_cell(grid, 0, y); x < grid->width; x++, cell++) {
            int32_t *word = word_at(field, x, y), raised = *word > least ? *word : least;
            *word = !seen[cell] && grid->terrain[cell] & SW_PASSABLE ? raised : 0;
        }
    }
}

/* The end of a shortest route from a searcher. */
typedef struct lead {
    int32_t cell, searcher;
    int32_t place; /* the first cell on the way that is not empty, or 0 */
    float chance;  /* the sum along the way */
} lead;

enum { REACHED = 1, OLD_PLACE = 2 };

struct sw_leads {
    uint8_t *marks; /* by cell */
    double *rates;  /* by searcher: the most chance for each step, on any of its routes */
    double best;    /* the same, over all the searchers */
    lead queue[];
};

sw_leads *sw_leads_create(const sw_grid *grid, int32_t searchers) {
    size_t cells = (size_t)grid->cell_count;
    sw_leads *leads = sw_allocate(1, sizeof *leads + cells * (sizeof(lead) + 1) + searchers * sizeof(double));
    if (leads != NULL) {
        leads->rates = (double *)(leads->queue + cells);
        leads->marks = (uint8_t *)(leads->rates + searchers);
    }
    return leads;
}

/* Takes the first `count` leads a step on, to the cells that none has reached. Returns the new count. */
static int32_t extend(const sw_grid *grid, sw_leads *leads, int32_t count) {
    int32_t end = count;
    for (int32_t i = 0; i < count; i++) {
        lead next = leads->queue[i];
        int32_t from = next.cell;
        for (int direction = 0; direction < 4; direction++) {
            next.cell = from + grid->step[direction];
            leads->queue[end] = next;
            end += grid->moves[from] >> direction & ~leads->marks[next.cell] & REACHED;
            leads->marks[next.cell] |= REACHED;
        }
    }
    memmove(leads->queue, leads->queue + count, (size_t)(end - count) * sizeof(lead));
    return end - count;
}

static void weigh(const sw_field *field, sw_leads *leads, lead *end, double per_step, int32_t *places) {
    float here = sw_float_from_bits((uint32_t)field->now.words[sw_field_slot(field, end->cell)]);
    end->chance += here;
    end->place = end->place == 0 && here > 0 ? end->cell : end->place;
    double rate = end->chance * per_step; /* as a float it could be subnormal */
    leads->best = rate > leads->best ? rate : leads->best;
    bool kept = leads->marks[end->cell] & OLD_PLACE && here > 0;
    rate = kept ? INFINITY : rate;
    if (rate > leads->rates[end->searcher]) {
        leads->rates[end->searcher] = rate;
        places[end->searcher] = kept ? end->cell : end->place;
    }
}

int32_t sw_occupancy_places(const sw_field *field, sw_leads *leads, const int32_t *cells, int32_t searchers,
                            int32_t *places, int32_t old_count, const sw_interrupt *interrupt) {
    memset(leads->marks, 0, (size_t)field->grid->cell_count);
    for (int32_t i = 0; i < old_count; i++) {
        leads->marks[places[i]] = OLD_PLACE;
    }
    leads->best = 0;
    int32_t count = 0;
    for (int32_t i = 0; i < searchers; i++) {
        leads->queue[count] = (lead){.cell = cells[i], .searcher = i};
        count += !(leads->marks[cells[i]] & REACHED);
        leads->marks[cells[i]] |= REACHED;
        leads->rates[i] = 0;
    }
    for (int32_t steps = 0; count > 0 && sw_poll_row(steps, interrupt) == SW_OK; steps++) {
        for (int32_t i = 0; i < count; i++) {
            weigh(field, leads, &leads->queue[i], 1.0 / (steps + HEAD_START), places);
        }
        count = extend(field->grid, leads, count);
    }
    int32_t found = 0;
    for (int32_t i = 0; i < searchers; i++) {
        places[found] = places[i];
        found += leads->rates[i] > WORTHWHILE * leads->best;
    }
    return found;
}

int32_t sw_occupancy_likeliest(const sw_field *field, const int32_t *cells, int32_t count, int32_t region) {
    int32_t best = 0, greatest = 0;
    for (int32_t i = 0; i < count; i++) {
        int32_t word = field->now.words[sw_field_slot(field, cells[i])];
        if (word > greatest && field->grid->region[cells[i]] == region) {
            best = cells[i];
            greatest = word;
        }
    }
    return best;
}
