/* From a set of equally good steps to a heading. */
#pragma once

#include "match/world/terrain.h"

#define SW_STRAIGHT_STEPS 0x0fU

/* A fixed preference among equal steps would favour one side of a mirrored map. So each squad has a random
 * order of preference in each cell, which lasts for the match. */
int sw_break_tie(const sw_squad *squad, int32_t cell, unsigned steps);

/* One of a set of directions that is not empty: a straight one, if there is any. */
static inline int sw_choose_step(const sw_squad *squad, int32_t cell, unsigned steps) {
    unsigned straight = steps & SW_STRAIGHT_STEPS;
    steps = straight | (steps & -(unsigned)(straight == 0));
    return SW_UNLIKELY(steps & (steps - 1)) ? sw_break_tie(squad, cell, steps) : sw_trailing_zeros(steps);
}

/* An agent's heading to the centre of the next cell by one of these steps, or zero if there is none. */
static inline sw_vec sw_take_step(const sw_squad *squad, int32_t id, unsigned steps) {
    if (steps == 0) {
        return (sw_vec){0, 0};
    }
    int direction = sw_choose_step(squad, squad->match->agents.cell[id], steps);
    sw_vec position = sw_to_ground(squad, sw_position(squad->match, id));
    sw_vec centre = {(float)((int32_t)position.x + SW_STEP_X[direction]) + 0.5F,
                     (float)((int32_t)position.y + SW_STEP_Y[direction]) + 0.5F};
    return sw_normalize(sw_subtract(centre, position));
}
