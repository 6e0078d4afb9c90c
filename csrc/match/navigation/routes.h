/* An agent's route: planning one, and following it. */
#pragma once

#include "match/world/state.h"

/* Route cells enough for `ticks` ticks, with some to spare for cheap ground. */
static inline float sw_route_length_for(const sw_unit *unit, int32_t ticks) {
    return 2 * unit->speed * (float)ticks * SW_TICK_SECONDS + 4;
}

static inline int32_t *sw_route_cells(const sw_squad *squad, int32_t id) {
    return squad->route_cells + (size_t)(id - squad->first) * squad->route_capacity;
}

static inline bool sw_has_route(const sw_match *match, int32_t id) {
    return match->now->tick <= match->agents.route[id].until;
}

/* The `until` of a route that a change of terrain has ended. */
#define SW_OUTDATED (-2)

static inline void sw_drop_route(sw_match *match, int32_t id) {
    match->agents.route[id].until = -1;
}

/* Takes the first `length` of sw_route_cells, which start at the agent, as its route for `lifetime` ticks. */
void sw_set_route(sw_match *match, const sw_squad *squad, int32_t id, int32_t length, int32_t lifetime);

/* These run A*, and leave the agent without a route if there is none. */
void sw_plan_route(sw_match *match, sw_squad *squad, int32_t id, int32_t goal_cell, int32_t lifetime);
void sw_plan_route_to_goal(sw_match *match, sw_squad *squad, int32_t id, int32_t lifetime);

/* Picks the waypoint for an agent that has entered another cell. False if the route has ended or is lost. */
bool sw_advance_route(sw_match *match, const sw_squad *squad, int32_t id);

/* The agent's heading along its route. Zero if it has none, or none any longer. */
static inline sw_vec sw_follow_route(sw_match *match, const sw_squad *squad, int32_t id) {
    const sw_route *route = &match->agents.route[id];
    bool follows = sw_has_route(match, id) &&
                   (route->from_cell == match->agents.cell[id] || sw_advance_route(match, squad, id));
    return follows ? sw_normalize(sw_subtract(route->waypoint, sw_position(match, id))) : (sw_vec){0, 0};
}
