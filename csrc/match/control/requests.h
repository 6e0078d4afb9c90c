/* Routes for a strategy that is not built in, which may ask for any number of them, to anywhere.
 *
 * It keeps the distance fields that were asked for lately, and no answer depends on which. It allocates as it
 * goes, so it is for use between ticks. Positions are pairs of doubles, and need not be on floor or on the
 * map: the nearest floor stands in. One that is not finite gives SW_INVALID. */
#pragma once

#include "match/world/state.h"

#define SW_NAVIGATOR_FIELDS 32

typedef struct sw_kept_field {
    sw_search *search;
    int32_t goal;    /* a cell, or 0 if the field is of no further use */
    int64_t used_in; /* a round */
} sw_kept_field;

/* It starts as zeros, with a grid. */
typedef struct sw_navigator {
    const sw_grid *grid;
    const sw_interrupt *interrupt;
    int64_t round; /* counts the calls of the strategy */
    int32_t count;
    sw_kept_field fields[SW_NAVIGATOR_FIELDS];
} sw_navigator;

void sw_navigator_clear(sw_navigator *navigator);

/* Writes a direction for each living agent, along the best route to the one goal or to its own. An agent with
 * no route there goes as near as it can. */
sw_status sw_navigator_toward(sw_navigator *navigator, const sw_squad *squad, const double *goals,
                              int64_t count, double *directions);

/* Writes the cost of the best route to the nearest position, as a row-major array of height × width. */
sw_status sw_navigator_distances(sw_navigator *navigator, const double *positions, int64_t count,
                                 double *costs);
