/* Agents search in turn, so they find different routes to a moving target. One with a route is hunting. The
 * others are swarming: they flock, and follow the nearest hunter that they can walk to. */
#include "match/control/strategy.h"
#include "match/navigation/routes.h"
#include "match/world/terrain.h"

/* Ticks between a swarming agent's looks for a hunter. */
#define GUIDE_INTERVAL 6

typedef struct settings {
    float interval;
    int32_t route_lifetime;
} settings;

/* clang-format off */
static const sw_parameter parameters[] = {
    {"astar.interval", offsetof(settings, interval), SW_REAL, 0.1, 0, 1e6,
     "Seconds between the squad's searches, which its agents take in turn. At 0 all search in every tick."},
    {"astar.route_lifetime", offsetof(settings, route_lifetime), SW_TICKS, 3, 0, 1e6,
     "Seconds for which a route is followed."},
    {0},
};
/* clang-format on */

typedef struct memory {
    double due;       /* searches owed, with their fraction */
    int32_t turn;     /* the member whose turn is next */
    int32_t guides[]; /* for each member, the hunter that it follows, plus 1 */
} memory;

static size_t memory_size(const sw_squad *squad) {
    return sizeof(memory) + squad->plan->count * sizeof(int32_t);
}

static float route_length(const sw_squad_plan *plan) {
    const settings *own = plan->settings;
    return sw_route_length_for(&plan->unit, own->route_lifetime);
}

static void search_in_turn(sw_match *match, sw_squad *squad) {
    const settings *own = squad->plan->settings;
    memory *turns = squad->memory;
    double interval = (double)own->interval * SW_TICKS_PER_SECOND;
    /* The first search is at once. The slack lets a tenth of a second in float32 be three ticks. */
    turns->due +=
        match->now->tick == squad->plan->enter + 1 && interval > 1 ? 1 : 1.000001 / fmax(interval, 1e-9);
    turns->due = fmin(turns->due, squad->state->alive + 0.999);
    if (squad->state->afresh & SW_NEW_TERRAIN) {
        SW_EACH_LIVING(squad, i, id) {
            if (match->agents.route[id].until == SW_OUTDATED) {
                sw_plan_route_to_goal(match, squad, id, own->route_lifetime);
            }
        }
    }
    if (squad->state->afresh & SW_NEW_IN_CHARGE) { /* all search at once, in place of their next turns */
        SW_EACH_LIVING(squad, i, id) {
            sw_plan_route_to_goal(match, squad, id, own->route_lifetime);
        }
        turns->due = fmin(1 - fmin(squad->state->alive, 0.5 * own->route_lifetime / fmax(interval, 1e-9)), 0);
    }
    while (turns->due >= 1) {
        int32_t id = squad->first + turns->turn;
        turns->turn = (turns->turn + 1) % squad->plan->count;
        if (sw_is_alive(match, id)) {
            sw_plan_route_to_goal(match, squad, id, own->route_lifetime);
            turns->due--;
        }
    }
}

static int32_t nearest_hunter(sw_match *match, const sw_squad *squad, sw_vec position) {
    int32_t count = sw_neighbors_within(squad->index, position.x, position.y, squad->unit->sight,
                                        match->found, match->found_distances);
    int32_t best = SW_NOBODY;
    float best_squared = INFINITY;
    for (int32_t i = 0; i < count; i++) {
        int32_t id = match->found[i];
        if (match->found_distances[i] < best_squared && sw_has_route(match, id) &&
            sw_body_can_walk(squad, position, match->agents.route[id].waypoint)) {
            best = id;
            best_squared = match->found_distances[i];
        }
    }
    return best;
}

static void swarm(sw_match *match, sw_squad *squad, int32_t id) {
    int32_t member = id - squad->first, *guides = ((memory *)squad->memory)->guides;
    sw_vec position = sw_position(match, id);
    bool has_lost_guide = guides[member] > 0 && !sw_has_route(match, guides[member] - 1);
    if ((match->now->tick + member) % GUIDE_INTERVAL == 0 || has_lost_guide) {
        guides[member] = nearest_hunter(match, squad, position) + 1;
    }
    int32_t guide = guides[member] - 1;
    if (sw_is_alive(match, guide) && sw_has_route(match, guide)) {
        /* One that is ahead of its guide, or beside it, goes on the same way. To turn would block it. */
        sw_vec way = sw_normalize(sw_subtract(match->agents.route[guide].waypoint, position));
        match->agents.order[id] =
            sw_dot(way, match->agents.order[guide]) > 0.7F ? way : match->agents.order[guide];
    }
}

static void direct(sw_match *match, sw_squad *squad) {
    if (match->substep.first) {
        search_in_turn(match, squad);
    }
    bool all_hunt = true;
    SW_EACH_LIVING(squad, i, id) {
        match->agents.order[id] = sw_follow_route(match, squad, id);
        all_hunt &= sw_has_route(match, id);
    }
    if (!all_hunt) {
        SW_EACH_LIVING(squad, i, id) {
            if (!sw_has_route(match, id)) {
                swarm(match, squad, id);
            }
        }
    }
}

const sw_strategy sw_astar_strategy = {
    .name = "astar",
    .parameters = parameters,
    .steering = true,
    .tactics = true,
    .route_length = route_length,
    .memory_size = memory_size,
    .direct = direct,
};
