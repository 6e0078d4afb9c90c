/* Everyone descends one shared distance field: perfect routes, and no cooperation. */
#include "match/control/strategy.h"
#include "match/navigation/distances.h"

static void direct(sw_match *match, sw_squad *squad) {
    sw_search *field = sw_distances_to(&squad->distances[0], sw_goals_of(squad));
    SW_EACH_BY_PLACE(squad, i, id) {
        match->agents.goal[id] = sw_downhill(match, field, id);
    }
}

static sw_vec onward(sw_match *match, sw_squad *squad, int32_t id) {
    sw_vec goal = sw_downhill(match, squad->distances[0].search, id);
    /* A copy of the match would not grow the field this far again, so the nodes cannot wait a tick. */
    squad->state->tally.nodes_expanded += sw_take_expansions(&squad->distances[0]);
    return goal;
}

const sw_strategy sw_flow_strategy = {
    .name = "flow",
    .reserved = true,
    .hunts = true,
    .distance_count = 1,
    .direct = direct,
    .onward = onward,
};
