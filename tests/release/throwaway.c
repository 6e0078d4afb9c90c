/* A strategy for test_growth.py: it heads for its goals, but turns back when it is too near an enemy. */
#include "match/control/strategy.h"
#include "match/navigation/distances.h"

typedef struct settings {
    float distance;
    int32_t delay;
} settings;

static const sw_parameter parameters[] = {
    {"timid.distance", offsetof(settings, distance), SW_REAL, 4, 0, 100, "How near is too near."},
    {"timid.delay", offsetof(settings, delay), SW_TICKS, 0, 0, 100, "Seconds before it sets out."},
    {0},
};

static void direct(sw_match *match, sw_squad *squad) {
    const settings *own = squad->plan->settings;
    sw_search *to_goals = sw_distances_to(squad, sw_goals_of(squad));
    SW_EACH_LIVING(squad, i, id) {
        match->agents.order[id] = sw_downhill(squad, to_goals, id);
    }
    sw_search *to_enemies = sw_distances_to(squad, sw_threats_to(squad));
    SW_EACH_LIVING(squad, i, id) {
        bool too_near = sw_distance_at(to_enemies, match->agents.cell[id], own->distance) < INFINITY;
        float pace = match->now->tick <= own->delay ? 0.0F : too_near ? -1.0F : 1.0F;
        match->agents.order[id] = sw_scale(match->agents.order[id], pace);
    }
}

const sw_strategy sw_timid_strategy = {
    .name = "timid",
    .parameters = parameters,
    .distance_count = 2,
    .direct = direct,
};
