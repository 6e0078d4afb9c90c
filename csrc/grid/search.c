/* The workspace, and the choice of engine for each query. */
#include "grid/workspace.h"

#include "base/memory.h"

#include <string.h>

/* Many routes on a uniform grid are equally short, and it is enough to follow those that take their
 * diagonal steps first (without diagonals: their horizontal ones). After a leading step the route may carry
 * on or fan out. After any other it goes straight on, and turns only round a wall that it has just passed.
 * That leaves little more than one successor for each cell. */
static unsigned successors_of(unsigned moves, int last, bool diagonal) {
    int left = (last + 3) % 4, right = (last + 1) % 4;
    unsigned wanted = 1U << last;
    if (last >= 4) {
        wanted |= 1U << last % 4 | 1U << right;
    } else {
        wanted |= !diagonal && last % 2 == 0 ? 1U << left | 1U << right : 0;
        /* Diagonal 4 + d lies between the straight directions d and d + 1. */
        wanted |= moves & 16U << (left + 3) % 4 ? 0 : 1U << left | 16U << left;
        wanted |= moves & 16U << right ? 0 : 1U << right | 16U << last;
    }
    return moves & wanted & (diagonal ? 0xff : 0x0f);
}

/* No cell has such moves, and they are four in five of all. */
static bool cuts_a_corner(unsigned moves) {
    unsigned straight = moves & 0x0f;
    return (moves >> 4 & ~(straight & (straight >> 1 | straight << 3))) != 0;
}

/* An orientation is a number of quarter turns, plus 4 if north and south are swapped first. */
static void make_frame(sw_frame *frame, const sw_grid *grid, int orientation) {
    static const uint8_t MIRRORED[8] = {0, 3, 2, 1, 7, 6, 5, 4};
    for (int direction = 0; direction < 8; direction++) {
        int seen = orientation & 4 ? MIRRORED[direction] : direction;
        frame->on_map[direction] = (uint8_t)((seen & 4) | (seen + orientation) % 4);
        frame->step[direction] = grid->step[frame->on_map[direction]];
        frame->moves[1 << frame->on_map[direction]] = (uint8_t)(1 << direction);
    }
    for (unsigned on_map = 1; on_map < 256; on_map++) {
        unsigned rest = on_map & (on_map - 1), moves = frame->moves[on_map - rest] | frame->moves[rest];
        frame->moves[on_map] = (uint8_t)moves;
        for (int last = 0; last < 8 && !cuts_a_corner(moves); last++) {
            frame->successors[0][on_map][sw_direction_code(last)] =
                (uint8_t)successors_of(moves, last, false);
            frame->successors[1][on_map][sw_direction_code(last)] = (uint8_t)successors_of(moves, last, true);
        }
    }
    frame->first_move[0] = (sw_move){.label_change = -(int32_t)SW_STRAIGHT};
    for (unsigned directions = 1; directions < 256; directions++) {
        int first = sw_trailing_zeros(directions);
        uint64_t loss = sw_step_length(first) + SW_DIRECTION_MASK - sw_direction_code(first);
        frame->first_move[directions] = (sw_move){.label_change = -(int32_t)loss,
                                                  .step = (int16_t)frame->step[first],
                                                  .rest = (uint8_t)(directions & (directions - 1)),
                                                  .on_map = frame->on_map[first]};
    }
}

void sw_search_orient(sw_search *search, int orientation) {
    if (orientation != search->orientation) {
        search->orientation = orientation;
        make_frame(&search->frames[0], search->grid, orientation);
        make_frame(&search->frames[1], search->grid, orientation ^ 2);
    }
}

static bool allocate_arrays(sw_search *search) {
    size_t cells = (size_t)search->grid->cell_count;
    size_t bytes_per_cell = search->uniform ? 3 * sizeof(int32_t) : sizeof(sw_link);
    search->labels.of = sw_allocate(cells, sizeof *search->labels.of);
    search->queue_memory = sw_allocate(SW_MAX_BUCKETS * sizeof(sw_link) + cells * bytes_per_cell, 1);
    if (search->labels.of == NULL || search->queue_memory == NULL) {
        return false;
    }
    search->links = (sw_link *)search->queue_memory + SW_MAX_BUCKETS;
    if (search->uniform) {
        for (size_t band = 0; band < 3; band++) {
            search->bands.cells[band] = (int32_t *)search->links + band * cells;
        }
        return true;
    }
    sw_weighted *weighted = &search->weighted;
    weighted->marks = sw_allocate(cells, sizeof *weighted->marks);
    weighted->heap_keys = sw_allocate(cells, sizeof *weighted->heap_keys);
    weighted->heap_cells = sw_allocate(cells, sizeof *weighted->heap_cells);
    return weighted->marks != NULL && weighted->heap_keys != NULL && weighted->heap_cells != NULL;
}

sw_status sw_search_create(const sw_grid *grid, sw_search **search) {
    sw_search *made = sw_allocate(1, sizeof *made);
    *search = NULL;
    if (made == NULL) {
        return SW_NO_MEMORY;
    }
    made->grid = grid;
    made->uniform = sw_grid_is_uniform(grid);
    made->labels.cell_cost = grid->min_cost;
    made->frame = &made->frames[0];
    made->orientation = -1;
    sw_search_orient(made, 0);
    if (!allocate_arrays(made)) {
        sw_search_destroy(made);
        return SW_NO_MEMORY;
    }
    *search = made;
    return SW_OK;
}

static void free_arrays(sw_search *search) {
    sw_free(search->labels.of);
    sw_free(search->queue_memory);
    sw_free(search->weighted.marks);
    sw_free(search->weighted.heap_keys);
    sw_free(search->weighted.heap_cells);
}

void sw_search_destroy(sw_search *search) {
    if (search != NULL) {
        free_arrays(search);
        sw_free(search);
    }
}

sw_status sw_search_renew(sw_search *search) {
    search->interrupted = true;
    if (sw_search_move(search, search->grid)) {
        return SW_OK;
    }
    free_arrays(search);
    search->uniform = !search->uniform;
    search->labels = (sw_labels){.cell_cost = search->grid->min_cost};
    search->weighted = (sw_weighted){0};
    memset(search->occupied, 0, sizeof search->occupied);
    return allocate_arrays(search) ? SW_OK : SW_NO_MEMORY;
}

bool sw_search_move(sw_search *search, const sw_grid *grid) {
    if (search->uniform != sw_grid_is_uniform(grid)) {
        return false;
    }
    search->grid = grid;
    search->labels.cell_cost = grid->min_cost;
    return true;
}

void sw_search_set_interrupt(sw_search *search, const sw_interrupt *interrupt) {
    search->interrupt = interrupt;
}

bool sw_search_was_interrupted(const sw_search *search) {
    return search->interrupted;
}

int64_t sw_search_expanded(const sw_search *search) {
    return search->expanded;
}

/* Origins are further apart than any route is long. They run out once in 65,535 queries, or in about 100
 * on the largest map, and only then are the labels wiped. */
static void raise_origin(sw_labels *labels, int32_t cell_count) {
    uint64_t min_gap = (uint64_t)1 << 48;
    uint64_t gap = 2 * ((uint64_t)cell_count + SW_MAX_JUMP) * SW_DIAGONAL;
    gap = gap > min_gap ? gap : min_gap;
    if (labels->origin > UINT64_MAX - SW_DIRECTION_MASK - gap) {
        memset(labels->of, 0, (size_t)cell_count * sizeof *labels->of);
        labels->origin = 0;
    }
    labels->stale_below = labels->origin + SW_DIRECTION_MASK + 1;
    labels->origin += gap;
}

static void begin_query(sw_search *search, bool diagonal, bool turned) {
    search->frame = &search->frames[turned];
    search->diagonal = diagonal;
    search->goal = 0;
    search->rest = NULL;
    search->expanded = 0;
    search->next_check = SW_EXPANSIONS_PER_CHECK;
    search->interrupted = false;
    search->labels.final_above = UINT64_MAX;
    if (search->uniform) {
        raise_origin(&search->labels, search->grid->cell_count);
    }
}

/* Whether `goal` comes before `start` in reading order, as the first frame sees the map. */
static bool goes_back(const sw_search *search, int32_t start, int32_t goal) {
    const sw_grid *grid = search->grid;
    int32_t x = sw_grid_x(grid, goal) - sw_grid_x(grid, start),
            y = sw_grid_y(grid, goal) - sw_grid_y(grid, start);
    int east = search->frames[0].on_map[0], south = search->frames[0].on_map[1];
    int32_t down = x * SW_STEP_X[south] + y * SW_STEP_Y[south];
    return down != 0 ? down < 0 : x * SW_STEP_X[east] + y * SW_STEP_Y[east] < 0;
}

static double find_route(sw_search *search, const sw_jumps *jumps, int32_t start, int32_t goal,
                         bool diagonal) {
    const int32_t *region = search->grid->region;
    begin_query(search, diagonal, goes_back(search, start, goal));
    if (region != NULL && (region[start] == 0 || region[start] != region[goal])) {
        return INFINITY;
    }
    double cost = search->uniform ? sw_uniform_astar(search, jumps, start, goal)
                                  : sw_weighted_astar(search, start, goal);
    search->goal = cost < INFINITY ? goal : 0;
    return cost;
}

double sw_astar_search(sw_search *search, int32_t start, int32_t goal, bool diagonal) {
    return find_route(search, NULL, start, goal, diagonal);
}

double sw_jump_search(sw_search *search, const sw_jumps *jumps, int32_t start, int32_t goal) {
    return find_route(search, jumps, start, goal, true);
}

double sw_landmark_search(sw_search *search, sw_search *backward, const sw_landmarks *landmarks,
                          int32_t start, int32_t goal, bool diagonal) {
    double cost = INFINITY;
    if (search->grid->region[start] == search->grid->region[goal]) {
        begin_query(search, diagonal, false);
        begin_query(backward, diagonal, true);
        search->goal = sw_weighted_meet(search, backward, landmarks, start, goal, &cost);
        search->rest = backward;
        search->expanded += backward->expanded;
        if (search->goal != 0 || search->interrupted) {
            return cost;
        }
    }
    return sw_astar_search(search, start, goal, diagonal);
}

int32_t sw_search_route(const sw_search *search, int32_t *cells, int32_t capacity) {
    if (search->goal == 0) {
        return 0;
    }
    return search->uniform ? sw_uniform_route(search, cells, capacity)
                           : sw_weighted_route(search, cells, capacity);
}

void sw_distance_begin(sw_search *search, const int32_t *goals, int32_t count, bool diagonal) {
    begin_query(search, diagonal, count > 0 && goals[0] >= search->grid->cell_count / 2);
    if (search->uniform) {
        sw_uniform_distance_begin(search, goals, count);
    } else {
        sw_weighted_distance_begin(search, goals, count);
    }
}

double sw_distance_grow(sw_search *search, int32_t cell, double limit) {
    if (!(search->grid->terrain[cell] & SW_PASSABLE)) {
        return INFINITY;
    }
    double cost = search->uniform ? sw_uniform_distance_grow(search, cell, limit)
                                  : sw_weighted_distance_grow(search, cell, limit);
    return cost <= limit ? cost : INFINITY;
}

/* A straight step wins a tie, so a label tells which four neighbours to look at. */
static inline unsigned uniform_steps(const sw_search *search, int32_t cell) {
    const uint64_t *labels = search->labels.of + cell;
    int first = sw_label_direction(*labels) & 4;
    uint64_t before = (*labels + sw_step_length(first)) | SW_DIRECTION_MASK;
    unsigned steps = 0;
    for (int i = 0; i < 4; i++) {
        steps |= (unsigned)((labels[search->grid->step[first + i]] | SW_DIRECTION_MASK) == before) << i;
    }
    return steps << first & search->grid->moves[cell];
}

unsigned sw_distance_steps(sw_search *search, int32_t cell) {
    bool is_final = search->labels.of[cell] > search->labels.final_above;
    if (!is_final && sw_distance_grow(search, cell, INFINITY) == INFINITY) {
        return 0;
    }
    return search->uniform ? uniform_steps(search, cell) : sw_weighted_distance_steps(search, cell);
}

/* The direction of the first step that the field recorded for a final cell, or -1 on a goal. */
static int first_step(const sw_search *search, int32_t cell) {
    int last_step;
    if (search->uniform) {
        uint64_t label = search->labels.of[cell];
        last_step = label >= search->labels.origin ? -1 : sw_label_direction(label);
    } else {
        last_step = sw_weighted_last_step(search, cell);
    }
    return last_step < 0 ? -1 : search->frame->on_map[last_step] ^ 2;
}

void sw_distance_fill(sw_search *search, double *costs) {
    if (search->uniform) {
        sw_uniform_distance_fill(search, costs);
    } else {
        sw_weighted_distance_fill(search, costs);
    }
}

void sw_distance_fill_directions(sw_search *search, double *vectors) {
    const sw_grid *grid = search->grid;
    double unit[9][2] = {{0, 0}};
    for (int direction = 0; direction < 8; direction++) {
        double length = direction < 4 ? 1 : sqrt(0.5);
        unit[direction + 1][0] = SW_STEP_X[direction] * length;
        unit[direction + 1][1] = SW_STEP_Y[direction] * length;
    }
    for (int32_t y = 0; y < grid->height && !search->interrupted; y++) {
        for (int32_t cell = sw_grid_cell(grid, 0, y), end = cell + grid->width; cell < end; cell++) {
            bool reached = sw_distance_at(search, cell, INFINITY) < INFINITY;
            memcpy(vectors, unit[reached ? first_step(search, cell) + 1 : 0], sizeof unit[0]);
            vectors += 2;
        }
        search->interrupted = search->interrupted || sw_interrupted(search->interrupt);
    }
}
