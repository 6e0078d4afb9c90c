#include "match/control/arrival.h"

#include "match/control/strategy.h"
#include "match/perception/knowledge.h"
#include "match/rules/objectives.h"

/* Bodies with a smaller gap than this are beside each other. */
#define BESIDE 0.2F
#define MAX_BESIDE 16

/* The radius, in radii, of a loose heap of so many bodies and one more. */
static float heap_radius(int32_t count) {
    return 1.4F + 1.2F * sqrtf((float)count);
}

static void join(const sw_squad *squad, int32_t first, bool compact) {
    const sw_match *match = squad->match;
    sw_arrival *arrivals = match->arrivals;
    const sw_vec goal = arrivals[first].goal;
    const float radius = squad->unit->radius;
    arrivals[first].next = SW_NOBODY;
    for (int32_t id = first, last = first, count = 1; id != SW_NOBODY; id = arrivals[id].next) {
        sw_neighbor found[MAX_BESIDE];
        sw_vec position = sw_position(match, id);
        int32_t found_count = sw_neighbors_sample(squad->index, position.x, position.y, 2 * radius + BESIDE,
                                                  id, 0, found, MAX_BESIDE);
        for (int32_t i = 0; i < found_count; i++) {
            sw_arrival *other = &arrivals[found[i].id];
            if (other->state == SW_MAY_JOIN && sw_length(sw_subtract(other->goal, goal)) < radius &&
                (!compact || sw_length(sw_subtract(sw_position(match, found[i].id), goal)) <
                                 radius * heap_radius(count))) {
                *other = (sw_arrival){goal, SW_JOINED, SW_NOBODY};
                last = arrivals[last].next = found[i].id;
                count++;
            }
        }
    }
}

void sw_join_arrived(const sw_squad *squad, bool compact) {
    SW_EACH_LIVING(squad, i, id) {
        if (squad->unit->solid && squad->match->arrivals[id].state == SW_AT_GOAL) {
            join(squad, id, compact);
        }
    }
}

/* Each goes in once, pushing the earlier ones on. One that is pushed out stays while a friend is beside it.
 * One that does not charge is an evader, and cannot rest with an enemy in range. */
static void rest_in_zone(const sw_squad *squad) {
    const sw_agents *agents = &squad->match->agents;
    SW_EACH_LIVING(squad, i, id) {
        if (agents->reached[id] && agents->aim[id] < 0 &&
            (agents->jam[id].crowded || sw_is_in_zone(squad, agents->cell[id], squad->plan->goal_zone)) &&
            (sw_hunts(squad) ||
             !sw_has_enemy_within(squad, sw_position(squad->match, id), squad->unit->sight))) {
            agents->order[id] = (sw_vec){0, 0};
        }
    }
}

static void rest_beside(const sw_squad *squad, const sw_squad *allies) {
    const sw_match *match = squad->match;
    float range = squad->unit->radius + allies->unit->radius + BESIDE;
    SW_EACH_LIVING(squad, i, id) {
        float squared = range * range;
        int32_t ally =
            sw_neighbors_nearest(allies->index, match->agents.x[id], match->agents.y[id], &squared);
        bool stands = ally != SW_NOBODY && sw_length(sw_velocity(match, ally)) <= 0.1F * allies->unit->speed;
        match->arrivals[id] = (sw_arrival){.state = stands ? SW_AT_GOAL : SW_MAY_JOIN};
    }
    sw_join_arrived(squad, false);
    SW_EACH_LIVING(squad, i, id) {
        if (match->arrivals[id].state >= SW_AT_GOAL && match->agents.aim[id] < 0) {
            match->agents.order[id] = (sw_vec){0, 0};
        }
    }
}

void sw_rest_on_arrival(sw_squad *squad) {
    sw_goal_kind kind = sw_has_destination(squad) ? sw_goal_kind_of(squad) : SW_GOAL_ENEMIES;
    if (kind == SW_GOAL_ZONE) {
        rest_in_zone(squad);
    } else if (kind == SW_GOAL_ALLIES && sw_hunts(squad)) {
        rest_beside(squad, sw_goal_squad(squad));
    }
}
