/* Everyone descends one shared distance field: perfect routes, and no cooperation. */
#include "match/control/strategy.h"
#include "match/navigation/distances.h"

static void direct(sw_match *match, sw_squad *squad) {
    sw_search *field = sw_distances_to(squad, sw_goals_of(squad));
    SW_EACH_BY_PLACE(squad, i, id) {
        match->agents.order[id] = sw_downhill(squad, field, id);
    }
}

const sw_strategy sw_flow_strategy = {
    .name = "flow",
    .steering = true,
    .tactics = true,
    .distance_count = 1,
    .direct = direct,
};
