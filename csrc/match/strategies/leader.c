/* One agent uses A*. The others have no goal of their own, and steer after it (following.c). */
#include "match/routes.h"
#include "match/strategy.h"

typedef struct memory {
    int32_t leader, next_search;
} memory;

static size_t memory_size(const sw_scenario *scenario, const sw_squad_plan *plan) {
    (void)scenario;
    (void)plan;
    return sizeof(memory);
}

static float route_length(const sw_unit *unit) {
    return sw_route_reach(unit, unit->leader_interval);
}

static sw_status direct(sw_match *match, sw_squad *squad) {
    memory *last = squad->memory;
    int32_t leader = squad->state->leader, interval = squad->unit->leader_interval;
    if (leader != last->leader || match->now->tick >= last->next_search) {
        *last = (memory){leader, match->now->tick + interval};
        SW_TRY(sw_plan_route_to_enemy(match, squad, leader, interval));
    }
    SW_EACH_LIVING(squad, id) {
        match->agents.goal[id] = (sw_vec){0, 0};
    }
    sw_follow_route(match, squad, leader);
    return SW_OK;
}

const sw_strategy sw_leader_strategy = {
    .name = "leader",
    .hunts = true,
    .needs_leader = true,
    .route_length = route_length,
    .memory_size = memory_size,
    .direct = direct,
};
