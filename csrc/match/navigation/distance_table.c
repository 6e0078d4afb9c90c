#include "match/navigation/distance_table.h"

#include "base/compiler.h"
#include "base/memory.h"
#include "match/navigation/distances.h"
#include "match/navigation/row_cache.h"

#include <string.h>

/* With more goals, one field is cheaper than a look at the row of each. */
#define MAX_ROWS 16

/* A row holds whole lengths. These steps are a convergent of √2, so routes of fewer than STRAIGHT steps
 * compare as their true lengths do, and a length tells how many of its steps are diagonal. */
enum { STRAIGHT = 5741, DIAGONAL = 8119, DIAGONAL_INVERSE = 3363 /* its product is 1, modulo STRAIGHT */ };
#define NO_ROUTE INT32_MAX

/* An agent's last reading. Rows are scattered over megabytes, and few cells change in a tick. */
typedef struct reading {
    int16_t goals[MAX_ROWS]; /* 0 after the last */
    int32_t lengths[MAX_ROWS];
    uint8_t steps[MAX_ROWS]; /* see best_steps; 0 until it is needed */
    int32_t cell;
    sw_bearing bearing;
} reading;

struct sw_compass {
    const sw_grid *grid;
    sw_distances field;
    sw_cache *cache;    /* NULL where rows would not pay */
    reading *readings;  /* by id */
    int32_t goal_count; /* -1 while the field is in use */
    int16_t goals[MAX_ROWS];
};

static sw_status allocate(sw_compass *compass, const sw_match *match, bool caches) {
    const sw_grid *grid = compass->grid = match->grid;
    compass->field.goals = sw_allocate(1, sw_distance_goals_size(match));
    if (compass->field.goals == NULL) {
        return SW_NO_MEMORY;
    }
    if (caches && grid->cost == NULL && grid->cell_count < STRAIGHT) {
        size_t row_size = (size_t)grid->cell_count * sizeof(int32_t);
        SW_TRY(sw_cache_open(grid, "whole lengths", row_size, 1, &compass->cache));
        if (!sw_cache_keeps_every_row(compass->cache)) {
            sw_cache_close(compass->cache);
            compass->cache = NULL;
        } else if ((compass->readings = sw_allocate(match->agent_count, sizeof(reading))) == NULL) {
            return SW_NO_MEMORY;
        }
    }
    return sw_search_create(grid, &compass->field.search);
}

sw_status sw_compass_create(const sw_match *match, bool caches, sw_compass **compass) {
    sw_compass *made = sw_allocate(1, sizeof *made);
    sw_status status = made == NULL ? SW_NO_MEMORY : allocate(made, match, caches);
    if (status != SW_OK) {
        sw_compass_destroy(made);
        made = NULL;
    }
    *compass = made;
    return status;
}

void sw_compass_destroy(sw_compass *compass) {
    if (compass != NULL) {
        sw_cache_close(compass->cache);
        sw_free(compass->readings);
        sw_search_destroy(compass->field.search);
        sw_free(compass->field.goals);
        sw_free(compass);
    }
}

/* The map is small, so this needs no interrupt. */
static bool fill_row(void *context, int32_t goal, void *row) {
    sw_compass *compass = context;
    sw_search *search = compass->field.search;
    sw_forget_distances(&compass->field);
    sw_search_set_interrupt(search, NULL);
    sw_distance_begin(search, &goal, 1, true);
    int32_t *lengths = row;
    for (int32_t cell = 0; cell < compass->grid->cell_count; cell++) {
        bool joined = compass->grid->region[cell] == compass->grid->region[goal];
        double cost = joined ? sw_distance_at(search, cell, INFINITY) : 0;
        lengths[cell] = joined ? (int32_t)(cost * STRAIGHT + 0.5) : NO_ROUTE;
    }
    return true;
}

void sw_compass_aim(sw_compass *compass, sw_places goals, const sw_interrupt *interrupt) {
    if (compass->cache == NULL || goals.count > MAX_ROWS) {
        compass->goal_count = -1;
        sw_search_set_interrupt(sw_distances_to(&compass->field, goals), interrupt);
        return;
    }
    compass->goal_count = goals.count;
    memset(compass->goals, 0, sizeof compass->goals);
    for (int32_t i = 0; i < goals.count; i++) {
        compass->goals[i] = (int16_t)goals.cells[i];
    }
}

static const int32_t *row_of(sw_compass *compass, int32_t goal) {
    return sw_cache_row(compass->cache, compass->goals[goal], fill_row, compass);
}

static double cost_of(int32_t length) {
    int32_t diagonals = length % STRAIGHT * DIAGONAL_INVERSE % STRAIGHT;
    int32_t straights = (length - diagonals * DIAGONAL) / STRAIGHT;
    return (double)(straights * (int64_t)SW_STRAIGHT + diagonals * (int64_t)SW_DIAGONAL) /
           (double)SW_STRAIGHT;
}

/* A set of the directions in which a best route may start. */
static unsigned best_steps(const sw_grid *grid, const int32_t *lengths, int32_t cell) {
    unsigned steps = 0;
    for (int direction = 0; direction < 8; direction++) {
        int32_t left = lengths[cell] - (direction < 4 ? STRAIGHT : DIAGONAL);
        steps |= (unsigned)(lengths[cell + grid->step[direction]] == left) << direction;
    }
    return steps & grid->moves[cell];
}

/* Of equally good steps, a field keeps the last in the order of directions, and a straight one before any
 * diagonal. The directions are those of its frame, which the first goal picks: see grid/workspace.h. */
static int break_tie(unsigned steps, const sw_compass *compass) {
    int turn = compass->goals[0] >= compass->grid->cell_count / 2 ? 0 : 2; /* its steps lead from the goals */
    unsigned in_frame = turn == 0 ? steps : (steps & 0x33) << 2 | (steps & 0xcc) >> 2;
    unsigned preferred = in_frame & 0x0f ? in_frame & 0x0f : in_frame;
    return steps == 0 ? -1 : (63 - sw_leading_zeros(preferred)) ^ turn;
}

static void read_rows(sw_compass *compass, int32_t cell, reading *last) {
    int32_t count = compass->goal_count, least = NO_ROUTE;
    uint64_t stale = 0, nearest = 0;
    /* A route is as long either way, so whoever has moved, the new lengths lie together in the mover's row.
     */
    const int32_t *own = last->cell == cell ? NULL : sw_cache_row(compass->cache, cell, fill_row, compass);
    for (int32_t i = 0; i < count; i++) {
        if (own == NULL) {
            stale |= (uint64_t)(last->goals[i] != compass->goals[i]) << i;
        } else {
            last->lengths[i] = own[compass->goals[i]];
            last->steps[i] = 0;
        }
    }
    for (; stale != 0; stale &= stale - 1) {
        int i = sw_trailing_zeros(stale);
        last->lengths[i] = row_of(compass, i)[cell];
        last->steps[i] = 0;
    }
    last->cell = cell;
    memcpy(last->goals, compass->goals, sizeof last->goals);
    for (int32_t i = 0; i < count; i++) {
        least = last->lengths[i] < least ? last->lengths[i] : least;
    }
    if (least == NO_ROUTE) {
        last->bearing = (sw_bearing){INFINITY, -1};
        return;
    }
    for (int32_t i = 0; i < count; i++) {
        nearest |= (uint64_t)(last->lengths[i] == least) << i;
    }
    unsigned steps = 0;
    for (; nearest != 0; nearest &= nearest - 1) {
        int i = sw_trailing_zeros(nearest);
        if (last->steps[i] == 0) {
            last->steps[i] = (uint8_t)best_steps(compass->grid, row_of(compass, i), cell);
        }
        steps |= last->steps[i];
    }
    last->bearing = (sw_bearing){cost_of(least), break_tie(steps, compass)};
}

sw_status sw_compass_read(sw_compass *compass, int32_t id, int32_t cell, sw_bearing *bearing) {
    if (compass->goal_count >= 0) {
        reading *last = &compass->readings[id];
        if (last->cell != cell || memcmp(last->goals, compass->goals, sizeof last->goals) != 0) {
            read_rows(compass, cell, last);
        }
        *bearing = last->bearing;
        return SW_OK;
    }
    sw_search *search = compass->field.search;
    double cost = sw_distance_at(search, cell, INFINITY);
    if (sw_search_was_interrupted(search)) {
        sw_forget_distances(&compass->field);
        return SW_INTERRUPTED;
    }
    *bearing = (sw_bearing){cost, cost < INFINITY ? sw_distance_direction(search, cell) : -1};
    return SW_OK;
}
