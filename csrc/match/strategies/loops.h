/* Finds the other way round a loop on which a whole pack is behind its prey. */
#pragma once

#include "match/world/state.h"

typedef struct sw_loops {
    int32_t *steps, *queue; /* by cell */
} sw_loops;

/* Its parts are the match's resources. */
sw_loops sw_loops_open(const sw_squad *squad);

/* Shuts the passage at `leader`, from wall to wall across its way to the prey. If every hunter then has only
 * a longer route, round a long loop, returns the cell halfway along the leader's. Otherwise 0. `field` leads
 * to the prey. */
int32_t sw_far_side_of_loop(const sw_loops *loops, const sw_squad *squad, sw_search *field, int32_t leader,
                            int32_t prey_cell);
