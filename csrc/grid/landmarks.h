/* Landmarks: lower bounds on the cost of any route, which let A* pass over most of a map with costs. Like
 * its grid, a table is constant and serves any number of threads.
 *
 * A route to a goal costs at least as much as it brings one nearer to a landmark, or takes one further from
 * it. Distances to and from landmarks are rounded down to whole units, so that they fit 16 bits. A bound may
 * therefore fall by a little more than a step costs, and A* must be ready to open a cell again.
 *
 * Goldberg and Harrelson (2005), "Computing the shortest path: A* search meets graph theory". */
#pragma once

#include "base/compiler.h"
#include "grid/grid.h"

#define SW_LANDMARKS 16

/* For each landmark, a height that no route lowers by more than its cost in units, and one. */
typedef struct sw_heights {
    uint16_t of[SW_LANDMARKS];
} sw_heights;

/* Both arrays are indexed by whether steps may be diagonal. */
typedef struct sw_landmarks {
    sw_heights *heights[2]; /* by cell */
    double unit[2];
} sw_landmarks;

/* SW_INVALID unless the grid has costs and regions. */
sw_status sw_landmarks_create(const sw_grid *grid, const sw_interrupt *interrupt, sw_landmarks **landmarks);
void sw_landmarks_destroy(sw_landmarks *landmarks);

/* In units. Compilers turn the loop into a few vector instructions. */
SW_INLINE int32_t sw_landmark_bound(const sw_heights *from, const sw_heights *to) {
    uint16_t most = 0;
#ifdef __GNUC__
#pragma GCC unroll 1
#endif
    for (int i = 0; i < SW_LANDMARKS; i++) {
        uint16_t top = from->of[i] > to->of[i] ? from->of[i] : to->of[i], fall = (uint16_t)(top - to->of[i]);
        most = fall > most ? fall : most;
    }
    return most - 1;
}
