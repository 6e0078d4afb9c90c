/* Distance fields that are kept for as long as their goals stay in the same cells. */
#pragma once

#include "match/perception/knowledge.h"
#include "match/world/terrain.h"

/* The bytes of an sw_distance_goals in this match. */
size_t sw_distance_goals_size(const sw_match *match);

/* The field of route costs to the nearest goal. It grows only as far as sw_distance_at asks. */
sw_search *sw_distances_to(sw_distances *distances, sw_places goals);

/* Makes the next sw_distances_to start afresh, and so count its nodes again. */
static inline void sw_forget_distances(sw_distances *distances) {
    distances->goals->count = -1;
}

/* The nodes expanded since the last call. A copied match grows its field again, which does not count. */
int64_t sw_take_expansions(sw_distances *distances);

/* An agent's heading along the best route, or zero on a goal and where there is no route. */
static inline sw_vec sw_downhill(const sw_match *match, sw_search *field, int32_t id) {
    int32_t cell = match->agents.cell[id];
    bool reached = sw_distance_at(field, cell, INFINITY) < INFINITY;
    return sw_towards_neighbor(sw_position(match, id), reached ? sw_distance_direction(field, cell) : -1);
}
