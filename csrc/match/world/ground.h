/* The map as a large body meets it.
 *
 * Such a body needs a square of whole cells. Its ground has floor wherever that square fits, so it moves and
 * finds routes there as a small body does on the map. A square with an even side has its middle on the
 * bottom right corner of its cell. */
#pragma once

#include "match/world/scenario.h"

#include <math.h>

/* Bodies up to this radius fit every corridor. */
#define SW_MAX_SMALL_RADIUS 0.75F
/* For the largest radius that parameters.h allows. */
#define SW_MAX_GROUND_SIDE 16

typedef struct sw_ground {
    struct sw_ground *next; /* in the scenario's list */
    const sw_grid *grid;    /* of the map's size, so both number their cells alike */
    int32_t side;           /* of the square; 1 for the map itself */
    float shift;            /* from a cell's centre to the middle of the square, along each axis */
    int32_t region;         /* of `grid`, to which `nearest` keeps; 0 for any */
    int32_t *nearest;       /* by floor cell of the map: the nearest where the body fits, or 0 for none */
} sw_ground;

static inline int32_t sw_ground_side(const sw_unit *unit) {
    return unit->radius <= SW_MAX_SMALL_RADIUS ? 1 : (int32_t)ceilf(2 * unit->radius);
}

/* Gives a squad of large bodies its ground, and keeps its spawn cells to where they fit. SW_INVALID if they
 * fit nowhere, unless they never move. */
sw_status sw_plan_set_ground(sw_scenario *scenario, sw_squad_plan *plan, const sw_interrupt *interrupt);
void sw_free_grounds(sw_scenario *scenario);

/* Makes a ground that has its side and shift, or makes it again in place for a map that has changed. If the
 * body then fits nowhere, it keeps the floor that it had. */
sw_status sw_renew_ground(const sw_grid *map, sw_ground *ground);

/* The cell of the ground that stands for a floor cell of the map, or 0. */
static inline int32_t sw_ground_cell(const sw_ground *ground, int32_t cell) {
    return ground->nearest == NULL ? cell : ground->nearest[cell];
}

/* Whether a body covers a cell of the map when it is on the cell that stands for it. */
bool sw_large_body_covers(const sw_ground *ground, int32_t cell);

static inline bool sw_can_cover(const sw_ground *ground, int32_t cell) {
    return ground->nearest == NULL || sw_large_body_covers(ground, cell);
}

#define SW_ANY_REGION 0

/* The floor cell of a region whose centre is nearest to any finite (x, y). 0 if there is none, or it is
 * interrupted. */
int32_t sw_nearest_floor(const sw_ground *ground, const double *position, int32_t region,
                         const sw_interrupt *interrupt);
