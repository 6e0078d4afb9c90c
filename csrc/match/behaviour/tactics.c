/* The state machine: what an agent does about an enemy who is near. */
#include "match/perception/knowledge.h"
#include "match/phases.h"
#include "match/world/terrain.h"
#include "steering/forces.h"

#include <string.h>

/* A route ends anywhere in the enemy's cell, which may be this far from the enemy. */
#define CELL_DIAGONAL 1.4143F

/* An agent that strikes, and has nowhere left to go, charges across a cell whatever its `engage`. A large
 * body's route ends as soon as its square covers that cell. */
static float charging_range(const sw_squad *squad, bool has_arrived) {
    const sw_unit *unit = squad->unit;
    float across = CELL_DIAGONAL * 0.5F * (float)(squad->ground.side + 1);
    return has_arrived && unit->melee_damage > 0 ? sw_max(unit->engage, across) : unit->engage;
}

float sw_awareness_for_tactics(const sw_squad *squad) {
    const sw_unit *unit = squad->unit;
    float charging = squad->plan->control.tactics ? charging_range(squad, true) : 0;
    float wary = sw_max(unit->courage_rise > 0 ? unit->courage_distance : 0, unit->flee_distance);
    return sw_max(charging, squad->fears ? wary : 0);
}

/* Goes straight for an enemy, or stops to shoot. Returns whether that overrides the order. */
static bool engage(sw_match *match, const sw_squad *squad, int32_t id) {
    sw_agents *agents = &match->agents;
    const sw_unit *unit = squad->unit;
    int32_t enemy = agents->target[id];
    if (enemy != SW_NOBODY && unit->shot_damage > 0 && agents->weapon[id] != SW_MELEE &&
        sw_gap(match, id, enemy) < unit->standoff) {
        agents->intent[id] = (sw_vec){0, 0};
        return true;
    }
    float range = charging_range(squad, agents->order[id].x == 0 && agents->order[id].y == 0);
    if (agents->aim[id] == SW_ANYONE && (enemy == SW_NOBODY || sw_gap(match, id, enemy) >= range)) {
        enemy = agents->nearest[id];
    }
    if (enemy == SW_NOBODY || sw_gap(match, id, enemy) >= range) {
        return false;
    }
    sw_vec position = sw_position(match, id), aim = sw_predict(squad, id, enemy, unit->speed);
    if (!sw_can_cross(squad, position, aim)) {
        aim = sw_position(match, enemy);
        if (unit->pursuit == 0 || !sw_can_cross(squad, position, aim)) {
            return false;
        }
    }
    agents->intent[id] = sw_arrive(position, aim, unit->radius);
    return true;
}

/* The enemy to be afraid of: the nearest if it is in view, else the target. */
static int32_t threat_to(const sw_match *match, int32_t id) {
    int32_t nearest = match->agents.nearest[id];
    bool seen =
        nearest != SW_NOBODY && sw_can_see(match->grid, sw_position(match, id), sw_position(match, nearest));
    return seen ? nearest : match->agents.target[id];
}

/* Updates `courage`, and returns the stance that follows from it. `gap` is infinite with no enemy in view. */
static sw_agent_state update_courage(const sw_unit *unit, sw_agent_state stance, float *courage, float gap,
                                     float seconds) {
    if (*courage >= unit->courage_threshold || (stance == SW_ATTACK && *courage > 0)) {
        float closeness = sw_max(1 - gap / unit->courage_distance, 0);
        *courage = sw_max(*courage - unit->courage_drain * closeness * seconds, 0);
        return *courage > 0 || unit->courage_threshold == 0 ? SW_ATTACK : SW_FLEE;
    }
    if (gap == INFINITY) {
        return SW_IDLE;
    }
    *courage += unit->courage_rise * seconds;
    bool flees = gap < unit->flee_distance || (stance == SW_FLEE && gap < unit->courage_distance);
    return flees ? SW_FLEE : SW_AGGRESSIVE_IDLE;
}

/* Returns whether fear overrides the order. */
static bool apply_fear(sw_match *match, const sw_squad *squad, int32_t id) {
    sw_agents *agents = &match->agents;
    const sw_unit *unit = squad->unit;
    int32_t threat = threat_to(match, id);
    float gap = threat == SW_NOBODY ? INFINITY : sw_gap(match, id, threat);
    if (unit->courage_rise > 0) {
        float seconds = match->substep.first ? SW_TICK_SECONDS : 0;
        agents->stance[id] = update_courage(unit, agents->stance[id], &agents->courage[id], gap, seconds);
    } else {
        agents->stance[id] = gap < unit->flee_distance ? SW_FLEE : SW_IDLE;
    }
    if (agents->stance[id] != SW_FLEE && agents->stance[id] != SW_AGGRESSIVE_IDLE) {
        return false;
    }
    sw_vec position = sw_position(match, id);
    if (agents->stance[id] == SW_FLEE) {
        sw_vec danger = sw_predict(squad, id, threat, unit->speed);
        agents->intent[id] = sw_scale(sw_normalize(sw_subtract(position, danger)), unit->flee);
    } else {
        sw_vec towards = sw_normalize(sw_subtract(sw_position(match, threat), position));
        agents->intent[id] = sw_truncate(sw_scale(towards, gap - unit->courage_distance));
    }
    return true;
}

void sw_apply_tactics(sw_match *match) {
    sw_agents *agents = &match->agents;
    SW_EACH_SQUAD(match, squad) {
        if (!sw_starts_step(squad)) {
            continue;
        }
        memcpy(agents->intent + squad->first, agents->order + squad->first,
               squad->plan->count * sizeof(sw_vec));
        bool charges = squad->plan->control.tactics;
        if (charges || squad->fears) {
            SW_EACH_BY_PLACE(squad, i, id) {
                bool aware = agents->nearest[id] != SW_NOBODY || agents->target[id] != SW_NOBODY;
                agents->engaged[id] = (squad->fears && apply_fear(match, squad, id)) ||
                                      (aware && charges && engage(match, squad, id));
            }
        }
    }
}
