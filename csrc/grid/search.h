/* Shortest routes: A* and distance fields, on one workspace that is never cleared.
 *
 * A step costs its length times the cost of the cell entered. A workspace belongs to one thread at a time,
 * and its grid must outlive it. No query allocates. Results, tie-breaks and
 * counts depend on the query alone, never on what the workspace did before. They favour no corner either:
 * give the map and the query a half turn, and the answer turns with them. */
#pragma once

#include "grid/grid.h"
#include "grid/jumps.h"
#include "grid/labels.h"
#include "grid/landmarks.h"

#include <math.h>

typedef struct sw_search sw_search;

sw_status sw_search_create(const sw_grid *grid, sw_search **search);
void sw_search_destroy(sw_search *search);

/* Hands a workspace to another grid of the same size. False, and no change, unless the floor of both grids
 * is of one cost, or of neither. The old grid need no longer exist. */
bool sw_search_move(sw_search *search, const sw_grid *grid);

/* After its grid has changed in place. The present query then counts as interrupted. It may allocate, and
 * after a failure is fit only to be destroyed. */
sw_status sw_search_renew(sw_search *search);

/* Which of equally good routes is found has a handedness, so it does not carry over to a mirrored map. This
 * picks one of the eight ways to turn and mirror that preference, for the queries that follow. It starts at
 * 0.
 */
#define SW_ORIENTATIONS 8
void sw_search_orient(sw_search *search, int orientation);

/* Loops ask `interrupt` now and then; NULL removes it. An interrupted query reports no route. */
void sw_search_set_interrupt(sw_search *search, const sw_interrupt *interrupt);
bool sw_search_was_interrupted(const sw_search *search);

/* Nodes expanded by the current query so far. */
int64_t sw_search_expanded(const sw_search *search);

/* The cost of the best route between two passable cells, or INFINITY. */
double sw_astar_search(sw_search *search, int32_t start, int32_t goal, bool diagonal);

/* The same with diagonal steps, by jump point search. `jumps` was made from this workspace's grid. */
double sw_jump_search(sw_search *search, const sw_jumps *jumps, int32_t start, int32_t goal);

/* The same by A* from both ends, with landmarks made from the grid of both workspaces. Its floor has unequal
 * costs. Among equally cheap routes, the choice may favour a corner. */
double sw_landmark_search(sw_search *search, sw_search *backward, const sw_landmarks *landmarks,
                          int32_t start, int32_t goal, bool diagonal);

/* After a search that found a route: writes its first `capacity` cells, from the start on, and returns
 * the number of cells in the whole route. */
int32_t sw_search_route(const sw_search *search, int32_t *cells, int32_t capacity);

/* Starts a field of costs to the nearest goal. It grows on demand, in one fixed order. Goals are passable
 * and may repeat. */
void sw_distance_begin(sw_search *search, const int32_t *goals, int32_t count, bool diagonal);

/* The part of sw_distance_at that is not inlined. */
double sw_distance_grow(sw_search *search, int32_t cell, double limit);

/* Grows the field until `cell` is final, and returns its cost. Gives INFINITY, and grows no further than it
 * takes to know, if the cost exceeds `limit` or there is no route. */
static inline double sw_distance_at(sw_search *search, int32_t cell, double limit) {
    const sw_labels *labels = (const sw_labels *)search; /* a workspace begins with its labels */
    uint64_t label = labels->of[cell];
    if (label <= labels->final_above) {
        return sw_distance_grow(search, cell, limit);
    }
    double cost = sw_label_cost(labels, label);
    return cost <= limit ? cost : INFINITY;
}

/* Grows the field as sw_distance_at does, and returns a bit for each direction in which a best route starts:
 * none on a goal, or without a route. If any of them is straight, the diagonal ones may be left out. */
unsigned sw_distance_steps(sw_search *search, int32_t cell);

/* Grows the whole field and writes it as a row-major array of height × width, INFINITY where no route. */
void sw_distance_fill(sw_search *search, double *costs);

/* The same with the unit vector, x and then y, of each cell's first step; zero on a goal and where no route.
 */
void sw_distance_fill_directions(sw_search *search, double *vectors);
