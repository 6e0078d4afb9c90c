/* Distance fields where all cells cost the same.
 *
 * No step is shorter than a band is wide, so a band's cells are final once the bands before it are expanded,
 * and they need no sorting. A step leads into one of the next two bands. Whether it improves a cell is
 * unpredictable, so it is taken without a branch.
 *
 * Distance fields: Dijkstra (1959), "A note on two problems in connexion with graphs". */
#include "grid/workspace.h"

/* Cells taken at a time, so that those that turn fit on the stack. */
#define CHUNK 256
/* Beyond this many cells the labels outgrow the cache, which a scattered band then keeps missing. */
#define LARGE_GRID 32768
#define STRIPS 512

/* A copy of what the loops read and write, which stays in registers because no store can reach it. */
typedef struct wave {
    uint64_t *labels;
    const uint8_t *moves;
    const sw_move *first_move;
    int32_t *near, *far; /* the next band and the one after it */
    size_t near_count, far_count;
    uint64_t near_above; /* higher labels are in the next band or before it */
} wave;

/* Cells with directions left to try. */
typedef struct turns {
    int32_t cells[CHUNK];
    uint8_t directions[CHUNK];
    size_t count;
} turns;

/* What the next band will read if it carries straight on, as most of its cells do. */
SW_INLINE void fetch_ahead(const wave *w, ptrdiff_t cell, const sw_move *move) {
    SW_PREFETCH(&w->moves[cell + move->step]);
    SW_PREFETCH(&w->labels[cell + 2 * move->step]);
}

/* A straight step always ends in the next band. */
SW_INLINE void step_straight(wave *w, ptrdiff_t cell, uint64_t label, const sw_move *move) {
    fetch_ahead(w, cell, move);
    ptrdiff_t next = cell + move->step;
    uint64_t offered = (label | SW_DIRECTION_MASK) + (uint64_t)move->label_change, held = w->labels[next];
    w->labels[next] = offered > held ? offered : held;
    w->near[w->near_count] = (int32_t)next;
    w->near_count += held <= w->near_above;
}

SW_INLINE void step_any(wave *w, ptrdiff_t cell, uint64_t label, const sw_move *move) {
    fetch_ahead(w, cell, move);
    ptrdiff_t next = cell + move->step;
    uint64_t offered = (label | SW_DIRECTION_MASK) + (uint64_t)move->label_change, held = w->labels[next];
    w->labels[next] = offered > held ? offered : held;
    w->near[w->near_count] = (int32_t)next;
    w->far[w->far_count] = (int32_t)next;
    size_t is_near = offered > w->near_above;
    w->near_count += is_near & (held <= w->near_above);
    w->far_count += (held <= w->near_above - SW_STRAIGHT) > is_near;
}

/* Takes each cell's first step, which for most is the only one. Returns how many cells were still due: one
 * that has since moved to an earlier band changes nothing here. Two short loops keep more loads in flight
 * than one long one. */
SW_INLINE size_t go_straight(const sw_search *search, wave *w, const int32_t *cells, size_t count,
                             turns *left) {
    const uint8_t(*successors)[8] = search->frame->successors[search->diagonal];
    uint64_t done_above = w->near_above + 2 * SW_STRAIGHT;
    size_t due = 0, turning = 0;
    uint8_t first[CHUNK];
    for (size_t i = 0; i < count; i++) {
        ptrdiff_t cell = cells[i];
        uint64_t label = w->labels[cell];
        unsigned directions = successors[w->moves[cell]][label & SW_DIRECTION_MASK];
        unsigned rest = directions & (directions - 1);
        first[i] = (uint8_t)directions;
        due += label <= done_above;
        left->cells[turning] = (int32_t)cell;
        left->directions[turning] = (uint8_t)rest;
        turning += rest != 0;
    }
    for (size_t i = 0; i < count; i++) {
        step_straight(w, cells[i], w->labels[cells[i]], &w->first_move[first[i]]);
    }
    left->count = turning;
    return due;
}

/* Most of these cells have two more steps. A diagonal needs both its sides, so the first is straight. */
SW_INLINE void take_other_steps(wave *w, const turns *left) {
    for (size_t i = 0; i < left->count; i++) {
        ptrdiff_t cell = left->cells[i];
        uint64_t label = w->labels[cell];
        const sw_move *move = &w->first_move[left->directions[i]];
        step_straight(w, cell, label, move);
        do {
            move = &w->first_move[move->rest];
            step_any(w, cell, label, move);
        } while (move->rest != 0);
    }
}

SW_INLINE void expand_band(sw_search *search) {
    sw_bands *bands = &search->bands;
    int32_t *cells = bands->cells[0], count = bands->count[0];
    wave w = {.labels = search->labels.of,
              .moves = search->grid->moves,
              .first_move = search->frame->first_move,
              .near = bands->cells[1],
              .far = bands->cells[2],
              .near_count = (size_t)bands->count[1],
              .near_above = search->labels.final_above - SW_STRAIGHT};
    if (SW_UNLIKELY(bands->current == 0)) {
        for (int32_t i = 0; i < count; i++) {
            for (unsigned moves = sw_search_moves(search, cells[i]); moves != 0; moves &= moves - 1) {
                step_any(&w, cells[i], search->labels.origin, &w.first_move[moves]);
            }
        }
        search->expanded += count;
    } else {
        for (int32_t i = 0; i < count; i += CHUNK) {
            turns left;
            size_t size = count - i < CHUNK ? (size_t)(count - i) : CHUNK;
            search->expanded += (int64_t)go_straight(search, &w, cells + i, size, &left);
            take_other_steps(&w, &left);
        }
    }
    *bands = (sw_bands){.cells = {w.near, w.far, cells},
                        .count = {(int32_t)w.near_count, (int32_t)w.far_count},
                        .current = bands->current + 1};
    search->labels.final_above = w.near_above;
}

/* Each band inherits the order of the one before, so goals sorted into strips of the map make every band one
 * sweep through memory. */
static void sort_goals(sw_bands *bands, int32_t count, int32_t cell_count) {
    int32_t *goals = bands->cells[0], *sorted = bands->cells[1];
    int32_t strip_cells = cell_count / STRIPS + 1, next[STRIPS + 1] = {0};
    for (int32_t i = 0; i < count; i++) {
        next[goals[i] / strip_cells + 1]++;
    }
    for (int32_t strip = 1; strip < STRIPS; strip++) {
        next[strip] += next[strip - 1];
    }
    for (int32_t i = 0; i < count; i++) {
        sorted[next[goals[i] / strip_cells]++] = goals[i];
    }
    bands->cells[0] = sorted;
    bands->cells[1] = goals;
}

void sw_uniform_distance_begin(sw_search *search, const int32_t *goals, int32_t count) {
    sw_labels *labels = &search->labels;
    int32_t distinct = 0;
    for (int32_t i = 0; i < count; i++) {
        search->bands.cells[0][distinct] = goals[i];
        distinct += labels->of[goals[i]] != labels->origin;
        labels->of[goals[i]] = labels->origin;
    }
    if (search->grid->cell_count > LARGE_GRID && distinct > STRIPS) {
        sort_goals(&search->bands, distinct, search->grid->cell_count);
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

/* sw_label_cost for a row of a finished field, in steps that compilers can vectorise: each half of a length
 * becomes a double by being put in the fraction of a power of two. */
static void write_costs(const sw_labels labels, const uint64_t *row, int32_t count, double *costs) {
    const double stale_from = (double)(labels.origin - labels.final_above + SW_STRAIGHT);
    for (int32_t x = 0; x < count; x++) {
        uint64_t whole = sw_label_length(&labels, row[x]);
        double high = sw_double_from_bits(0x4530000000000000 | whole >> 32) - (0x1p84 + 0x1p52);
        double length = high + sw_double_from_bits(0x4330000000000000 | (whole & UINT32_MAX));
        costs[x] = length / (double)SW_STRAIGHT * labels.cell_cost + (length < stale_from ? 0 : INFINITY);
    }
}

void sw_uniform_distance_fill(sw_search *search, double *costs) {
    sw_uniform_distance_grow(search, 0, INFINITY); /* cell 0 is border, so this runs to the end */
    const sw_grid *grid = search->grid;
    for (int32_t y = 0; y < grid->height && !search->interrupted; y++, costs += grid->width) {
        write_costs(search->labels, search->labels.of + sw_grid_cell(grid, 0, y), grid->width, costs);
        search->interrupted = sw_poll_row(y, search->interrupt) != SW_OK;
    }
}
