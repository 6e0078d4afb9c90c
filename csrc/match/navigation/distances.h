/* A squad's cache of distance fields, which serves built-in strategies, users' strategies and observations.
 *
 * A field is known by its goals' cells and the terrain's revision, and grows only as far as sw_distance_at
 * asks. No result depends on what the cache holds. */
#pragma once

#include "match/navigation/steps.h"
#include "match/perception/knowledge.h"

/* How many fields the squad keeps. */
int32_t sw_distance_capacity(const sw_squad *squad);
sw_status sw_distances_create(sw_squad *squad);

/* For a built-in strategy: the field of route costs to the nearest goal. It lasts until the next call. */
sw_search *sw_distances_to(sw_squad *squad, sw_places goals);

/* The same for any other squad, outside the phases. Its fields are allocated as they are first needed. */
sw_status sw_request_field(sw_squad *squad, const int32_t *cells, int32_t count,
                           const sw_interrupt *interrupt, sw_search **field);

/* Call it after each use of the cache, such as a call of the controller. It adds a built-in strategy's
 * expansions to the tally, and the fields that a whole round leaves unused are the first to be replaced. */
void sw_end_round(sw_squad *squad);

/* An agent's heading along a best route, or zero. */
static inline sw_vec sw_downhill(const sw_squad *squad, sw_search *field, int32_t id) {
    const sw_agents *agents = &squad->match->agents;
    unsigned steps = sw_distance_steps(field, agents->cell[id]);
    /* Straight steps lead everyone onto the same diagonals. One that is held up there cuts across. */
    bool cuts = agents->jam[id].held > 0 && steps > SW_STRAIGHT_STEPS;
    return sw_take_step(squad, id, cuts ? steps & ~SW_STRAIGHT_STEPS : steps);
}

/* The next cell of a best route, or 0. */
static inline int32_t sw_next_cell(const sw_squad *squad, sw_search *field, int32_t cell) {
    unsigned steps = sw_distance_steps(field, cell);
    return steps == 0 ? 0 : cell + squad->ground.grid->step[sw_choose_step(squad, cell, steps)];
}
