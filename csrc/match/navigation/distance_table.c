#include "match/navigation/distance_table.h"

#include "match/navigation/row_cache.h"
#include "match/world/resources.h"

#include <string.h>

/* With more goals, one field is cheaper than a look at the row of each. */
#define MAX_ROWS 16

/* These steps are a convergent of √2, so routes of fewer than STRAIGHT steps compare as their true lengths
 * do, and a whole length tells how many of its steps are diagonal. */
enum { STRAIGHT = 5741, DIAGONAL = 8119, DIAGONAL_INVERSE = 3363 /* its product is 1, modulo STRAIGHT */ };
/* A row counts each route's straight steps in nine bits and its diagonal ones in seven, so that those of many
 * maps fit in memory. The few routes that need more are searched for. */
enum {
    DIAGONAL_BITS = 7,
    ONE_STRAIGHT = 1 << DIAGONAL_BITS,
    TOO_LONG = UINT16_MAX - 1,
    NO_ROUTE = UINT16_MAX
};

/* An agent's last reading. Rows are scattered over megabytes, and few cells change in a tick. */
typedef struct reading {
    int16_t goals[MAX_ROWS]; /* 0 after the last */
    uint16_t lengths[MAX_ROWS];
    uint8_t steps[MAX_ROWS]; /* see best_steps; 0 until it is needed */
    int32_t cell;
    sw_route_start start;
} reading;

struct sw_distance_table {
    const sw_grid *grid;
    sw_search *search;
    sw_row_cache *rows;
    reading *readings; /* by id */
    int32_t goal_count;
    int16_t goals[MAX_ROWS];
};

sw_status sw_distance_table_create(sw_match *match, sw_distance_table **table) {
    const sw_grid *grid = match->grid;
    if (grid->cost != NULL || grid->cell_count >= STRAIGHT) {
        return SW_OK;
    }
    sw_distance_table *made = sw_new_array(match, 1, sizeof *made);
    SW_TRY(sw_memory_status(match));
    made->grid = grid;
    made->search = sw_new_search(match, grid);
    made->rows = sw_row_cache_open(match, &(sw_ground){.grid = grid, .side = 1}, "whole lengths",
                                   (size_t)grid->cell_count * sizeof(uint16_t), 1);
    made->readings = sw_new_array(match, match->agent_count, sizeof(reading));
    SW_TRY(sw_memory_status(match));
    *table = made;
    return SW_OK;
}

static void fill_row(void *context, int32_t goal, void *row) {
    const sw_distance_table *table = context;
    sw_search *search = table->search;
    sw_distance_begin(search, &goal, 1, true);
    uint16_t *lengths = row;
    for (int32_t cell = 0; cell < table->grid->cell_count; cell++) {
        bool joined = table->grid->region[cell] == table->grid->region[goal];
        double cost = joined ? sw_distance_at(search, cell, INFINITY) : 0;
        int32_t length = (int32_t)(cost * STRAIGHT + 0.5),
                diagonals = length % STRAIGHT * DIAGONAL_INVERSE % STRAIGHT;
        int32_t counts = (length - diagonals * DIAGONAL) / STRAIGHT * ONE_STRAIGHT + diagonals;
        lengths[cell] = !joined                                         ? NO_ROUTE
                        : diagonals < ONE_STRAIGHT && counts < TOO_LONG ? (uint16_t)counts
                                                                        : TOO_LONG;
    }
}

bool sw_distance_table_aim(sw_distance_table *table, sw_places goals) {
    if (table == NULL || goals.count > MAX_ROWS || !sw_keeps_every_row(table->rows)) {
        return false;
    }
    table->goal_count = goals.count;
    memset(table->goals, 0, sizeof table->goals);
    for (int32_t i = 0; i < goals.count; i++) {
        table->goals[i] = (int16_t)goals.cells[i];
    }
    return true;
}

static const uint16_t *row_of(sw_distance_table *table, int32_t goal) {
    return sw_cached_row(table->rows, table->goals[goal], fill_row, table);
}

/* Those that are TOO_LONG may be shorter than others, so they come first. */
static int32_t rank_of(uint16_t counts) {
    return counts == TOO_LONG ? -1 : counts / ONE_STRAIGHT * STRAIGHT + counts % ONE_STRAIGHT * DIAGONAL;
}

static double cost_of(uint16_t counts) {
    int64_t straights = counts / ONE_STRAIGHT, diagonals = counts % ONE_STRAIGHT;
    return (double)(straights * (int64_t)SW_STRAIGHT + diagonals * (int64_t)SW_DIAGONAL) /
           (double)SW_STRAIGHT;
}

static sw_route_start search_for(sw_distance_table *table, int32_t cell) {
    int32_t goals[MAX_ROWS];
    for (int32_t i = 0; i < table->goal_count; i++) {
        goals[i] = table->goals[i];
    }
    sw_distance_begin(table->search, goals, table->goal_count, true);
    double cost = sw_distance_at(table->search, cell, INFINITY);
    return (sw_route_start){cost, sw_distance_steps(table->search, cell)};
}

/* A set of the directions in which a best route may start. */
static unsigned best_steps(const sw_grid *grid, const uint16_t *lengths, int32_t cell) {
    unsigned steps = 0;
    for (int direction = 0; direction < 8; direction++) {
        int32_t left = lengths[cell] - (direction < 4 ? ONE_STRAIGHT : 1);
        steps |= (unsigned)(lengths[cell + grid->step[direction]] == left) << direction;
    }
    return steps & grid->moves[cell];
}

static void read_rows(sw_distance_table *table, int32_t cell, reading *last) {
    int32_t count = table->goal_count, least_rank = INT32_MAX;
    uint16_t least = NO_ROUTE;
    uint64_t stale = 0, nearest = 0;
    /* A route is as long either way, so whoever has moved, the new lengths lie together in the mover's row.
     */
    const uint16_t *own = last->cell == cell ? NULL : sw_cached_row(table->rows, cell, fill_row, table);
    for (int32_t i = 0; i < count; i++) {
        if (own == NULL) {
            stale |= (uint64_t)(last->goals[i] != table->goals[i]) << i;
        } else {
            last->lengths[i] = own[table->goals[i]];
            last->steps[i] = 0;
        }
    }
    for (; stale != 0; stale &= stale - 1) {
        int i = sw_trailing_zeros(stale);
        last->lengths[i] = row_of(table, i)[cell];
        last->steps[i] = 0;
    }
    last->cell = cell;
    memcpy(last->goals, table->goals, sizeof last->goals);
    for (int32_t i = 0; i < count; i++) {
        int32_t rank = rank_of(last->lengths[i]);
        least = rank < least_rank ? last->lengths[i] : least;
        least_rank = rank < least_rank ? rank : least_rank;
    }
    if (least >= TOO_LONG) {
        last->start = least == TOO_LONG ? search_for(table, cell) : (sw_route_start){INFINITY, 0};
        return;
    }
    for (int32_t i = 0; i < count; i++) {
        nearest |= (uint64_t)(last->lengths[i] == least) << i;
    }
    unsigned steps = 0;
    for (; nearest != 0; nearest &= nearest - 1) {
        int i = sw_trailing_zeros(nearest);
        if (last->steps[i] == 0) {
            last->steps[i] = (uint8_t)best_steps(table->grid, row_of(table, i), cell);
        }
        steps |= last->steps[i];
    }
    last->start = (sw_route_start){cost_of(least), steps};
}

sw_route_start sw_distance_table_read(sw_distance_table *table, int32_t id, int32_t cell) {
    reading *last = &table->readings[id];
    if (last->cell != cell || memcmp(last->goals, table->goals, sizeof last->goals) != 0) {
        read_rows(table, cell, last);
    }
    return last->start;
}
