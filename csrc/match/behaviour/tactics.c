/* The state machine: what an agent does about an enemy who is near. */
#include "match/control/strategy.h"
#include "match/perception/knowledge.h"
#include "match/phases.h"
#include "match/world/terrain.h"
#include "steering/forces.h"

#define DIAGONAL 1.41421356F

/* Goes straight for an enemy, or stops to shoot. Returns whether that overrides the strategy. */
static bool engage(sw_match *match, const sw_squad *squad, int32_t id) {
    sw_agents *agents = &match->agents;
    const sw_unit *unit = squad->unit;
    int32_t enemy = agents->target[id];
    if (enemy != SW_NOBODY && unit->shot_damage > 0 && agents->weapon[id] != SW_MELEE &&
        sw_gap(match, id, enemy) < unit->standoff) {
        agents->goal[id] = (sw_vec){0, 0};
        return true;
    }
    if (enemy == SW_NOBODY || sw_gap(match, id, enemy) >= unit->engage) {
        enemy = agents->nearest[id];
    }
    if (enemy == SW_NOBODY || sw_gap(match, id, enemy) >= unit->engage) {
        return false;
    }
    sw_vec position = sw_position(match, id), aim = sw_predict(squad, id, enemy, unit->speed);
    if (!sw_can_cross(match->grid, unit, position, aim)) {
        aim = sw_position(match, enemy);
        if (unit->pursuit == 0 || !sw_can_cross(match->grid, unit, position, aim)) {
            return false;
        }
    }
    agents->goal[id] = sw_arrive(position, aim, unit->radius);
    sw_limit_charge(match, squad, id, enemy);
    return true;
}

/* A route ends anywhere in the enemy's cell. A hunter whose `engage` does not span a cell would stay there,
 * out of reach, so with no route left it charges all the same. Returns whether it does. */
static bool close_in(sw_match *match, const sw_squad *squad, int32_t id) {
    sw_agents *agents = &match->agents;
    const sw_unit *unit = squad->unit;
    if (agents->goal[id].x != 0 || agents->goal[id].y != 0 || agents->touching[id] != SW_NOBODY) {
        return false;
    }
    sw_vec position = sw_position(match, id);
    SW_EACH_ENEMY(squad->known, squad, group) {
        float span = DIAGONAL * (0.5F + sw_wall_play(group->unit)), squared = span * span;
        int32_t enemy = span > unit->engage
                            ? sw_neighbors_nearest(group->index, position.x, position.y, &squared)
                            : SW_NOBODY;
        if (enemy != SW_NOBODY && sw_can_walk(match->grid, position, sw_known_position(squad, enemy))) {
            agents->goal[id] = sw_arrive(position, sw_known_position(squad, enemy), unit->radius);
            sw_limit_charge(match, squad, id, enemy);
            return true;
        }
    }
    return false;
}

/* The enemy to be afraid of: the nearest if it is in view, else the target. */
static int32_t threat_to(const sw_match *match, int32_t id) {
    int32_t nearest = match->agents.nearest[id];
    bool seen =
        nearest != SW_NOBODY && sw_can_see(match->grid, sw_position(match, id), sw_position(match, nearest));
    return seen ? nearest : match->agents.target[id];
}

/* Updates `courage`, and returns the stance that follows from it. `gap` is infinite with no enemy in view. */
static sw_agent_state update_courage(const sw_unit *unit, sw_agent_state stance, float *courage, float gap) {
    if (*courage >= unit->courage_threshold || (stance == SW_ATTACK && *courage > 0)) {
        float closeness = sw_max(1 - gap / unit->courage_distance, 0);
        *courage = sw_max(*courage - unit->courage_drain * closeness * SW_TICK_SECONDS, 0);
        return *courage > 0 || unit->courage_threshold == 0 ? SW_ATTACK : SW_FLEE;
    }
    if (gap == INFINITY) {
        return SW_IDLE;
    }
    *courage += unit->courage_rise * SW_TICK_SECONDS;
    bool flees = gap < unit->flee_distance || (stance == SW_FLEE && gap < unit->courage_distance);
    return flees ? SW_FLEE : SW_AGGRESSIVE_IDLE;
}

/* Returns whether fear overrides the strategy. */
static bool apply_fear(sw_match *match, const sw_squad *squad, int32_t id) {
    sw_agents *agents = &match->agents;
    const sw_unit *unit = squad->unit;
    int32_t threat = threat_to(match, id);
    float gap = threat == SW_NOBODY ? INFINITY : sw_gap(match, id, threat);
    if (unit->courage_rise > 0) {
        agents->stance[id] = update_courage(unit, agents->stance[id], &agents->courage[id], gap);
    } else {
        agents->stance[id] = gap < unit->flee_distance ? SW_FLEE : SW_IDLE;
    }
    if (agents->stance[id] != SW_FLEE && agents->stance[id] != SW_AGGRESSIVE_IDLE) {
        return false;
    }
    sw_vec position = sw_position(match, id);
    if (agents->stance[id] == SW_FLEE) {
        sw_vec danger = sw_predict(squad, id, threat, unit->speed);
        agents->goal[id] = sw_scale(sw_normalize(sw_subtract(position, danger)), unit->flee);
    } else {
        sw_vec towards = sw_normalize(sw_subtract(sw_position(match, threat), position));
        agents->goal[id] = sw_truncate(sw_scale(towards, gap - unit->courage_distance));
    }
    return true;
}

void sw_apply_tactics(sw_match *match) {
    sw_agents *agents = &match->agents;
    SW_EACH_SQUAD(match, squad) {
        bool hunts = squad->plan->strategy->hunts;
        if (!hunts && !squad->fears) {
            continue;
        }
        bool may_stall = hunts && squad->unit->melee_damage > 0 && squad->unit->engage < DIAGONAL;
        SW_EACH_BY_PLACE(squad, i, id) {
            bool aware = agents->nearest[id] != SW_NOBODY || agents->target[id] != SW_NOBODY;
            agents->engaged[id] = (squad->fears && apply_fear(match, squad, id)) ||
                                  (aware && hunts && engage(match, squad, id)) ||
                                  (may_stall && close_in(match, squad, id));
        }
    }
}
