/* One agent uses A*. The others have no order of their own, and steer after it (following.c), as the squads
 * of Magicka do (Isaksson, 2010). */
#include "match/control/strategy.h"
#include "match/navigation/distances.h"
#include "match/navigation/routes.h"

typedef struct settings {
    int32_t interval;
} settings;

/* clang-format off */
static const sw_parameter parameters[] = {
    {"leader.interval", offsetof(settings, interval), SW_TICKS, 0.5, 0, 1e6,
     "Seconds between the leader's searches, under the leader strategy."},
    {0},
};
/* clang-format on */

/* Followers would otherwise never move. */
static const sw_default defaults[] = {{"leader.follow", 1}, {0}};

typedef struct memory {
    int32_t leader, next_search;
} memory;

static size_t memory_size(const sw_squad *squad) {
    (void)squad;
    return sizeof(memory);
}

static float route_length(const sw_squad_plan *plan) {
    const settings *own = plan->settings;
    return sw_route_length_for(&plan->unit, own->interval);
}

static void direct(sw_match *match, sw_squad *squad) {
    const settings *own = squad->plan->settings;
    memory *last = squad->memory;
    int32_t leader = squad->state->leader;
    if (leader != last->leader || squad->state->afresh || match->now->tick >= last->next_search) {
        *last = (memory){leader, match->now->tick + own->interval};
        sw_plan_route_to_goal(match, squad, leader, own->interval);
    }
    sw_search *zone = sw_leader_has_arrived(squad) ? sw_distances_to_destination(squad) : NULL;
    SW_EACH_LIVING(squad, i, id) {
        match->agents.order[id] = zone == NULL ? (sw_vec){0, 0} : sw_downhill(squad, zone, id);
    }
    match->agents.order[leader] = sw_follow_route(match, squad, leader);
}

const sw_strategy sw_leader_strategy = {
    .name = "leader",
    .parameters = parameters,
    .defaults = defaults,
    .steering = true,
    .tactics = true,
    .needs_leader = true,
    .route_length = route_length,
    .memory_size = memory_size,
    .direct = direct,
};
