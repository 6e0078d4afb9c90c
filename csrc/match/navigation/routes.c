#include "match/navigation/routes.h"

#include "match/perception/knowledge.h"
#include "match/record/recording.h"
#include "match/world/terrain.h"

/* An agent that charged or was pushed ahead rejoins its route up to this many cells on. */
#define LOOK_AHEAD 4

void sw_set_route(sw_match *match, const sw_squad *squad, int32_t id, int32_t length, int32_t lifetime) {
    int32_t until = match->now->tick + (lifetime > 0 ? lifetime - 1 : 0);
    match->agents.route[id] = (sw_route){.length = length, .until = until};
    sw_record_route(match, id, sw_route_cells(squad, id));
}

void sw_plan_route(sw_match *match, sw_squad *squad, int32_t id, int32_t goal_cell, int32_t lifetime) {
    sw_drop_route(match, id);
    if (goal_cell == 0) {
        return;
    }
    /* Any fixed way to choose among equal routes would favour one side of a mirrored map. */
    sw_search_orient(squad->search, (int)(match->now->tie_seed % SW_ORIENTATIONS));
    double cost = sw_astar_search(squad->search, match->agents.cell[id], goal_cell, true);
    squad->state->tally.nodes_expanded += sw_search_expanded(squad->search);
    if (cost < INFINITY) {
        int32_t capacity = squad->route_capacity;
        int32_t length = sw_search_route(squad->search, sw_route_cells(squad, id), capacity);
        sw_set_route(match, squad, id, length < capacity ? length : capacity, lifetime);
    }
}

void sw_plan_route_to_goal(sw_match *match, sw_squad *squad, int32_t id, int32_t lifetime) {
    /* A strategy may ask for a million of these in a loop of its own. */
    if (!sw_interrupted(&match->interrupt)) {
        sw_plan_route(match, squad, id, sw_goal_cell_for(squad, id), lifetime);
    }
}

static bool is_one_step(const sw_grid *grid, int32_t from, int32_t to) {
    unsigned directions = 0;
    for (int direction = 0; direction < 8; direction++) {
        directions |= (unsigned)(grid->step[direction] == to - from) << direction;
    }
    return directions & grid->moves[from];
}

bool sw_advance_route(sw_match *match, const sw_squad *squad, int32_t id) {
    const sw_grid *grid = squad->ground.grid;
    sw_route *route = &match->agents.route[id];
    const int32_t *cells = sw_route_cells(squad, id);
    int32_t here = match->agents.cell[id];

    int32_t next = route->next + LOOK_AHEAD < route->length ? route->next + LOOK_AHEAD : route->length - 1;
    bool arrived = here == cells[route->length - 1];
    while (next >= route->next && !is_one_step(grid, here, cells[next])) {
        next--;
    }
    bool beside = next >= route->next;
    route->next = beside ? next : route->next;
    route->from_cell = here;
    route->waypoint = sw_ground_centre(squad, cells[route->next]);
    if (arrived || (!beside && !sw_body_can_walk(squad, sw_position(match, id), route->waypoint))) {
        sw_drop_route(match, id);
        return false;
    }
    return true;
}
