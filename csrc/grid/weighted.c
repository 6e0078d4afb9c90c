/* A* and distance fields over terrain costs.
 *
 * The ring of buckets spans the most expensive step. The current bucket is moved into a heap, so cells leave
 * in exact order however unequal the costs are; at worst the heap does all the work. A field whose buckets
 * are narrower than the cheapest step needs no heap.
 *
 * A*: Hart, Nilsson and Raphael (1968), "A formal basis for the heuristic determination of minimum cost
 *   paths".
 * From both ends: Ikeda and others (1994), "A fast algorithm for finding better routes by AI search
 *   techniques".
 * Distance fields: Dijkstra (1959), "A note on two problems in connexion with graphs". */
#include "grid/workspace.h"

#include <stdlib.h>
#include <string.h>

/* A mark is the query's number, one of these states, and the last step. */
enum { IN_BUCKET = 0, IN_HEAP = 8, CLOSED = 16, STATE_MASK = 24, ONE_QUERY = 32 };

/* Where A* is heading. A field has no target. */
typedef struct target {
    int32_t x, y;
    double per_straight, per_diagonal;
    struct two_ways *both; /* if it is one half of a search from both ends, this replaces the above */
    bool backward;
} target;

/* What the two halves share. */
typedef struct two_ways {
    const sw_search *halves[2]; /* by `backward` */
    const sw_heights *heights;  /* by cell */
    double unit;
    int32_t start, goal;
    int32_t meeting; /* a cell of the best route so far */
    double best;
} two_ways;

/* The labels hold the bits of each cell's cost. Being positive, they compare as the costs do. */
SW_INLINE double cost_at(const sw_search *search, int32_t cell) {
    return sw_double_from_bits(search->labels.of[cell]);
}

SW_INLINE bool is_closed(const sw_weighted *state, int32_t cell) {
    return (state->marks[cell] & ~SW_DIRECTION_MASK) == (unsigned)(state->query | CLOSED);
}

SW_INLINE sw_buckets buckets_of(sw_search *search) {
    return (sw_buckets){search->links, search->occupied, SW_MAX_BUCKETS};
}

/* No route from one cell to the other costs less. */
SW_INLINE double bound_between(const sw_search *search, const two_ways *both, int32_t from, int32_t to) {
    double bound = sw_landmark_bound(&both->heights[from], &both->heights[to]) * both->unit;
    if (search->diagonal) {
        return bound;
    }
    /* A route then costs the same backwards, but for which of its ends is paid for. */
    double back = sw_landmark_bound(&both->heights[to], &both->heights[from]) * both->unit -
                  search->grid->cost[from] + search->grid->cost[to];
    return back > bound ? back : bound;
}

SW_INLINE double key_of(const sw_search *search, const target *to, int32_t cell, double cost) {
    if (to == NULL) {
        return cost;
    }
    if (to->both != NULL) {
        /* The two halves take opposite estimates, so a cell's keys add up to the cost of a route through it.
         */
        double lead = bound_between(search, to->both, cell, to->both->goal) -
                      bound_between(search, to->both, to->both->start, cell);
        return cost + (to->backward ? -0.5 : 0.5) * lead;
    }
    int32_t x = abs(sw_grid_x(search->grid, cell) - to->x), y = abs(sw_grid_y(search->grid, cell) - to->y);
    return cost + (abs(x - y) * to->per_straight + (x < y ? x : y) * to->per_diagonal);
}

SW_INLINE void heap_place(sw_search *search, int32_t place, int32_t cell, double key) {
    search->weighted.heap_keys[place] = key;
    search->weighted.heap_cells[place] = cell;
    search->links[cell].next = place;
}

/* Among equal keys the newest comes first, which leads A* towards the goal. */
SW_INLINE void heap_rise(sw_search *search, int32_t place, int32_t cell, double key) {
    const sw_weighted *state = &search->weighted;
    for (int32_t parent = (place - 1) / 2; place > 0 && key <= state->heap_keys[parent];
         place = parent, parent = (place - 1) / 2) {
        heap_place(search, place, state->heap_cells[parent], state->heap_keys[parent]);
    }
    heap_place(search, place, cell, key);
}

SW_INLINE int32_t heap_pop(sw_search *search) {
    sw_weighted *state = &search->weighted;
    const double *keys = state->heap_keys;
    int32_t top = state->heap_cells[0], size = --state->heap_size, place = 0;
    for (int32_t child = 1; child < size; place = child, child = 2 * child + 1) {
        child += keys[child + 1] < keys[child];
        if (child == size || keys[child] > keys[size]) {
            break;
        }
        heap_place(search, place, state->heap_cells[child], keys[child]);
    }
    heap_place(search, place, state->heap_cells[size], keys[size]);
    return top;
}

/* A cell waits in the queue long enough for what its expansion reads to arrive from memory. */
SW_INLINE void prefetch_around(const sw_search *search, const target *to, int32_t cell) {
    for (int32_t side = -1; side <= 1; side += 2) {
        int32_t next = cell + side * search->grid->stride;
        SW_PREFETCH(&search->labels.of[next]);
        SW_PREFETCH(&search->weighted.marks[next]);
        SW_PREFETCH(&search->links[next]);
        SW_PREFETCH(&search->grid->cost[to == NULL ? cell : next]);
        if (to != NULL && to->both != NULL) {
            SW_PREFETCH(&to->both->heights[next - 1]);
            SW_PREFETCH(&to->both->heights[next + 1]);
        }
    }
    SW_PREFETCH(&search->grid->moves[cell]);
}

/* Gives a cell a better cost. */
SW_INLINE void improve(sw_search *search, const target *to, int32_t cell, double cost, int last_step) {
    sw_weighted *state = &search->weighted;
    unsigned was = (state->marks[cell] ^ state->query) & ~SW_DIRECTION_MASK;
    if (was == CLOSED && cost > cost_at(search, cell) * (1 - 1e-14)) {
        return; /* the gain is a rounding error; only landmarks allow a real one */
    }
    sw_buckets_remove(buckets_of(search), cell, was == IN_BUCKET);
    prefetch_around(search, to, cell);
    double key = key_of(search, to, cell, cost);
    uint64_t bucket = (uint64_t)(int64_t)(key * state->buckets_per_cost);
    bool to_heap = state->ordered && bucket <= state->bucket;
    if (to_heap) {
        heap_rise(search, was == IN_HEAP ? search->links[cell].next : state->heap_size++, cell, key);
    } else {
        sw_buckets_push(buckets_of(search), bucket, cell);
    }
    search->labels.of[cell] = sw_double_bits(cost);
    state->marks[cell] = (uint16_t)(state->query | (to_heap ? IN_HEAP : IN_BUCKET) | last_step);
    const sw_search *other = to == NULL || to->both == NULL ? NULL : to->both->halves[!to->backward];
    if (other != NULL && other->weighted.marks[cell] >= other->weighted.query &&
        cost + cost_at(other, cell) < to->both->best) {
        to->both->best = cost + cost_at(other, cell);
        to->both->meeting = cell;
    }
}

/* Closes the best open cell and returns it, or 0 if there is none. */
SW_INLINE int32_t close_next(sw_search *search, const target *to) {
    sw_weighted *state = &search->weighted;
    sw_buckets buckets = buckets_of(search);
    int32_t cell = state->heap_size > 0 ? heap_pop(search) : 0;
    while (cell == 0 && (cell = sw_buckets_pop(buckets, state->bucket)) == 0) {
        if (!sw_buckets_advance(buckets, &state->bucket)) {
            return 0;
        }
    }
    if (state->ordered && buckets.links[sw_bucket_head(buckets, state->bucket)].next != 0) {
        for (; cell != 0; cell = sw_buckets_pop(buckets, state->bucket)) {
            state->marks[cell] |= IN_HEAP;
            heap_rise(search, state->heap_size++, cell, key_of(search, to, cell, cost_at(search, cell)));
        }
        cell = heap_pop(search);
    }
    state->marks[cell] = (uint16_t)((state->marks[cell] & ~STATE_MASK) | CLOSED);
    return cell;
}

/* A field or a backward half grows against the direction of travel, so its steps enter `cell` and not the
 * neighbour. The neighbours are compared without branches first, because few improve and it is hard to
 * foresee which. */
SW_INLINE void try_steps(sw_search *search, const target *to, int32_t cell, int directions) {
    const double *terrain = search->grid->cost;
    const int32_t *step = search->frame->step;
    const sw_weighted *state = &search->weighted;
    double cost = cost_at(search, cell), offered[8];
    unsigned improved = 0;
    for (int direction = 0; direction < directions; direction++) {
        int32_t next = cell + step[direction];
        offered[direction] = cost + (direction < 4 ? 1 : SW_DIAGONAL_LENGTH) *
                                        terrain[to == NULL || to->backward ? cell : next];
        unsigned is_new = state->marks[next] < state->query;
        improved |= (is_new | (sw_double_bits(offered[direction]) < search->labels.of[next])) << direction;
    }
    for (improved &= sw_search_moves(search, cell); improved != 0; improved &= improved - 1) {
        int direction = sw_trailing_zeros(improved);
        improve(search, to, cell + step[direction], offered[direction], direction);
    }
    search->expanded++;
}

SW_INLINE void expand(sw_search *search, const target *to, int32_t cell) {
    if (search->diagonal) {
        try_steps(search, to, cell, 8);
    } else {
        try_steps(search, to, cell, 4);
    }
}

/* No step lowers the estimate by more than its length times `estimate_per_step`, nor raises it by more. */
static void begin(sw_search *search, bool is_field, double estimate_per_step) {
    const sw_grid *grid = search->grid;
    sw_weighted *state = &search->weighted;
    sw_buckets_empty(buckets_of(search));
    state->query = (uint16_t)(state->query + ONE_QUERY);
    if (state->query == 0) {
        memset(state->marks, 0, (size_t)grid->cell_count * sizeof *state->marks);
        state->query = ONE_QUERY;
    }
    /* The bounds on the width leave room for rounding, and keep its reciprocal finite. */
    double width = fmax((grid->max_cost + estimate_per_step) * 1.5 / SW_MAX_BUCKETS, 1e-300);
    double unordered_width = 0.99 * grid->min_cost;
    state->ordered = !is_field || width > unordered_width;
    state->buckets_per_cost = 1 / (state->ordered ? width : unordered_width);
    state->heap_size = 0;
    state->bucket = 0;
    state->reached = 0;
}

SW_INLINE void start_at(sw_search *search, const target *to, int32_t cell) {
    search->weighted.bucket = (uint64_t)(key_of(search, to, cell, 0) * search->weighted.buckets_per_cost);
    improve(search, to, cell, 0, 0);
}

static target target_at(const sw_search *search, int32_t goal) {
    const sw_grid *grid = search->grid;
    return (target){.x = sw_grid_x(grid, goal),
                    .y = sw_grid_y(grid, goal),
                    .per_straight = grid->min_cost,
                    .per_diagonal = (search->diagonal ? SW_DIAGONAL_LENGTH : 2) * grid->min_cost};
}

double sw_weighted_astar(sw_search *search, int32_t start, int32_t goal) {
    const target to = target_at(search, goal);
    begin(search, false, search->grid->min_cost);
    start_at(search, &to, start);
    for (int32_t cell; (cell = close_next(search, &to)) != goal;) {
        if (cell == 0 || sw_search_must_stop(search, search->expanded)) {
            return INFINITY;
        }
        expand(search, &to, cell);
    }
    return cost_at(search, goal);
}

int32_t sw_weighted_meet(sw_search *forward, sw_search *backward, const sw_landmarks *landmarks,
                         int32_t start, int32_t goal, double *cost) {
    two_ways both = {{forward, backward},
                     landmarks->heights[forward->diagonal],
                     landmarks->unit[forward->diagonal],
                     start,
                     goal,
                     .best = INFINITY};
    const target straight = target_at(forward, goal), out = {.both = &both},
                 in = {.both = &both, .backward = true};
    /* This must look a unit beyond the best route. Where that is far, or the way is nearly level and so full
     * of ties, plain A* is quicker. Otherwise every key is positive. */
    if (bound_between(forward, &both, start, goal) <=
        fmax(1.1 * key_of(forward, &straight, start, 0), 8 * both.unit)) {
        return 0;
    }
    begin(forward, false, forward->grid->max_cost + both.unit);
    begin(backward, false, forward->grid->max_cost + both.unit);
    start_at(forward, &out, start);
    start_at(backward, &in, goal);
    while (!sw_search_must_stop(forward, forward->expanded)) {
        int32_t one = close_next(forward, &out), other = close_next(backward, &in);
        if (one == 0 || other == 0 ||
            key_of(forward, &out, one, cost_at(forward, one)) +
                    key_of(backward, &in, other, cost_at(backward, other)) >=
                both.best + both.unit) {
            *cost = both.best;
            return both.meeting;
        }
        expand(forward, &out, one);
        expand(backward, &in, other);
    }
    return 0;
}

int sw_weighted_last_step(const sw_search *search, int32_t cell) {
    return search->labels.of[cell] == 0 ? -1 : (int)(search->weighted.marks[cell] & SW_DIRECTION_MASK);
}

/* A step too cheap to change a cost counts only if it is the recorded one, so no route runs in a circle. */
unsigned sw_weighted_distance_steps(const sw_search *search, int32_t cell) {
    int last = sw_weighted_last_step(search, cell);
    if (last < 0) {
        return 0;
    }
    const sw_grid *grid = search->grid;
    unsigned steps = 1U << (search->frame->on_map[last] ^ 2);
    for (unsigned moves = grid->moves[cell] & (search->diagonal ? 0xff : 0x0f); moves != 0;
         moves &= moves - 1) {
        int direction = sw_trailing_zeros(moves);
        int32_t next = cell + grid->step[direction];
        double there = cost_at(search, next), here = cost_at(search, cell);
        double step = grid->cost[next] * (direction < 4 ? 1 : SW_DIAGONAL_LENGTH);
        steps |= (unsigned)(is_closed(&search->weighted, next) && there < here && there + step == here)
                 << direction;
    }
    return steps;
}

int32_t sw_weighted_route(const sw_search *search, int32_t *cells, int32_t capacity) {
    const int32_t *step = search->frame->step;
    int32_t steps = 0;
    for (int32_t cell = search->goal, last; (last = sw_weighted_last_step(search, cell)) >= 0; steps++) {
        cell -= step[last];
    }
    for (int32_t cell = search->goal, index = steps; capacity > 0 && index >= 0; index--) {
        if (index < capacity) {
            cells[index] = cell;
        }
        cell -= index > 0 ? step[sw_weighted_last_step(search, cell)] : 0;
    }
    const sw_search *rest = search->rest;
    for (int32_t cell = search->goal, last;
         rest != NULL && (last = sw_weighted_last_step(rest, cell)) >= 0;) {
        cell -= rest->frame->step[last];
        if (++steps < capacity) {
            cells[steps] = cell;
        }
    }
    return steps + 1;
}

void sw_weighted_distance_begin(sw_search *search, const int32_t *goals, int32_t count) {
    begin(search, true, search->grid->min_cost);
    for (int32_t i = 0; i < count && !sw_search_must_stop(search, i); i++) {
        if (search->weighted.marks[goals[i]] < search->weighted.query) {
            improve(search, NULL, goals[i], 0, 0);
        }
    }
    search->next_check = 0;
}

double sw_weighted_distance_grow(sw_search *search, int32_t cell, double limit) {
    sw_weighted *state = &search->weighted;
    double disorder = state->ordered ? 0 : search->grid->min_cost;
    while (!is_closed(state, cell)) {
        bool gives_up = state->reached > limit || sw_search_must_stop(search, search->expanded);
        int32_t next = gives_up ? 0 : close_next(search, NULL);
        if (next == 0) {
            return INFINITY;
        }
        state->reached = cost_at(search, next) - disorder;
        expand(search, NULL, next);
    }
    return cost_at(search, cell);
}

void sw_weighted_distance_fill(sw_search *search, double *costs) {
    sw_weighted_distance_grow(search, 0, INFINITY); /* cell 0 is border, so this runs to the end */
    const sw_grid *grid = search->grid;
    for (int32_t y = 0; y < grid->height && !search->interrupted; y++) {
        for (int32_t cell = sw_grid_cell(grid, 0, y), end = cell + grid->width; cell < end; cell++) {
            *costs++ = is_closed(&search->weighted, cell) ? cost_at(search, cell) : INFINITY;
        }
        search->interrupted = sw_interrupted(search->interrupt);
    }
}
