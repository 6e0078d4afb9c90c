/* Distance fields where all cells cost the same.
 *
 * No step is shorter than a band is wide, so a band's cells are final once the bands before it are expanded,
 * and they need no sorting. A step leads into one of the next two bands. Whether it improves a cell is
 * unpredictable, so it is taken without a branch. */
#include "grid/workspace.h"

#define NO_DIRECTION 8

/* Cells taken at a time, so that those that turn fit on the stack. */
#define CHUNK 256

/* A copy of what the loop reads and writes, which stays in registers because no store can reach it. */
typedef struct wave {
    uint64_t *labels;
    const int32_t *step;
    int32_t *near, *far; /* where the next band and the one after it end */
    uint64_t near_above; /* higher labels are in the next band or before it */
} wave;

/* What a step adds to a label whose direction bits are all set. */
#define STRAIGHT_STEP(direction) (((direction) ^ 4) - SW_DIRECTION_MASK - SW_STRAIGHT)
#define DIAGONAL_STEP(direction) (((direction) ^ 4) - SW_DIRECTION_MASK - SW_DIAGONAL)
static const uint64_t STEP_CHANGE[NO_DIRECTION + 1] = {
    STRAIGHT_STEP(0), STRAIGHT_STEP(1), STRAIGHT_STEP(2), STRAIGHT_STEP(3), DIAGONAL_STEP(4),
    DIAGONAL_STEP(5), DIAGONAL_STEP(6), DIAGONAL_STEP(7), STRAIGHT_STEP(0),
};

/* Both kinds of step may be given NO_DIRECTION, which offers the cell a worse label than its own. */
SW_INLINE void step_straight(wave *w, int32_t cell, uint64_t label, int direction) {
    int32_t next = cell + w->step[direction];
    uint64_t offered = (label | SW_DIRECTION_MASK) + STEP_CHANGE[direction], held = w->labels[next];
    w->labels[next] = offered > held ? offered : held;
    *w->near = next;
    w->near += held <= w->near_above;
}

SW_INLINE void step_any(wave *w, int32_t cell, uint64_t label, int direction) {
    int32_t next = cell + w->step[direction];
    uint64_t offered = (label | SW_DIRECTION_MASK) + STEP_CHANGE[direction], held = w->labels[next];
    w->labels[next] = offered > held ? offered : held;
    bool is_near = offered > w->near_above;
    *w->near = next;
    *w->far = next;
    w->near += is_near & (held <= w->near_above);
    w->far += !is_near & (held <= w->near_above - SW_STRAIGHT);
}

SW_INLINE int first_direction(unsigned directions) {
    return sw_trailing_zeros(directions | 1U << NO_DIRECTION);
}

/* Most cells have one successor. The rest are put aside, and mostly have two more: a diagonal needs both
 * its sides, so the first two directions of a set are straight. Returns how many cells were still due. */
SW_INLINE int32_t expand_chunk(const sw_search *search, wave *w, const int32_t *cells, int32_t count) {
    const uint8_t(*successors)[256] = search->frame->successors[search->diagonal];
    const uint8_t *moves = search->grid->moves;
    uint64_t done_above = w->near_above + 2 * SW_STRAIGHT, turning[CHUNK];
    size_t turning_count = 0;
    int32_t due = 0;
    for (int32_t i = 0; i < count; i++) {
        int32_t cell = cells[i];
        uint64_t label = w->labels[cell];
        unsigned directions = successors[label & SW_DIRECTION_MASK][moves[cell]];
        step_straight(w, cell, label, first_direction(directions));
        directions &= directions - 1;
        turning[turning_count] = (uint64_t)cell << 8 | directions;
        turning_count += directions != 0;
        due += label <= done_above; /* else it moved to an earlier band, and this changed nothing */
    }
    for (size_t i = 0; i < turning_count; i++) {
        int32_t cell = (int32_t)(turning[i] >> 8);
        unsigned directions = turning[i] & 0xff;
        uint64_t label = w->labels[cell];
        step_straight(w, cell, label, first_direction(directions));
        directions &= directions - 1;
        do {
            step_any(w, cell, label, first_direction(directions));
            directions &= directions - 1;
        } while (directions != 0);
    }
    return due;
}

SW_INLINE void expand_band(sw_search *search) {
    sw_bands *bands = &search->bands;
    int32_t *cells = bands->cells[0], count = bands->count[0];
    wave w = {.labels = search->labels.of,
              .step = search->frame->step,
              .near = bands->cells[1] + bands->count[1],
              .far = bands->cells[2],
              .near_above = search->labels.final_above - SW_STRAIGHT};
    if (SW_UNLIKELY(bands->current == 0)) {
        for (int32_t i = 0; i < count; i++) {
            for (unsigned moves = sw_search_moves(search, cells[i]); moves != 0; moves &= moves - 1) {
                step_any(&w, cells[i], search->labels.origin, sw_trailing_zeros(moves));
            }
        }
        search->expanded += count;
    } else {
        for (int32_t i = 0; i < count; i += CHUNK) {
            search->expanded += expand_chunk(search, &w, cells + i, count - i < CHUNK ? count - i : CHUNK);
        }
    }
    *bands = (sw_bands){.cells = {bands->cells[1], bands->cells[2], cells},
                        .count = {(int32_t)(w.near - bands->cells[1]), (int32_t)(w.far - bands->cells[2])},
                        .current = bands->current + 1};
    search->labels.final_above = w.near_above;
}

void sw_uniform_distance_begin(sw_search *search, const int32_t *goals, int32_t count) {
    sw_labels *labels = &search->labels;
    int32_t distinct = 0;
    for (int32_t i = 0; i < count; i++) {
        search->bands.cells[0][distinct] = goals[i];
        distinct += labels->of[goals[i]] != labels->origin;
        labels->of[goals[i]] = labels->origin;
    }
    search->bands.count[0] = distinct;
    search->bands.count[1] = 0;
    search->bands.current = 0;
    labels->final_above = (labels->origin - SW_STRAIGHT) | SW_DIRECTION_MASK;
}

double sw_uniform_distance_grow(sw_search *search, int32_t cell, double limit) {
    const sw_labels *labels = &search->labels;
    const sw_bands *bands = &search->bands;
    while (labels->of[cell] <= labels->final_above) {
        if (bands->count[0] + bands->count[1] == 0 || (bands->current + 1) * labels->cell_cost > limit ||
            sw_search_must_stop(search, search->expanded)) {
            return INFINITY;
        }
        expand_band(search);
    }
    return sw_label_cost(labels, labels->of[cell]);
}

void sw_uniform_distance_fill(sw_search *search, double *costs) {
    sw_uniform_distance_grow(search, 0, INFINITY); /* cell 0 is border, so this runs to the end */
    const sw_grid *grid = search->grid;
    const sw_labels labels = search->labels;
    for (int32_t y = 0; y < grid->height && !search->interrupted; y++, costs += grid->width) {
        const uint64_t *row = labels.of + sw_grid_cell(grid, 0, y);
        for (int32_t x = 0; x < grid->width; x++) {
            costs[x] = row[x] > labels.final_above ? sw_label_cost(&labels, row[x]) : INFINITY;
        }
        search->interrupted = sw_interrupted(search->interrupt);
    }
}
