/* Blends each agent's goal with its steering forces. */
#include "match/control/strategy.h"
#include "match/phases.h"
#include "steering/flocking.h"
#include "steering/forces.h"

static void flock(sw_match *match, sw_squad *squad) {
    const sw_unit *unit = squad->unit;
    if (!squad->flocks) {
        SW_EACH_LIVING(squad, i, id) {
            match->agents.steer_x[id] = match->agents.steer_y[id] = 0;
        }
        return;
    }
    sw_flocking_rules rules = {
        .radius = unit->flock_radius,
        .separation_radius = sw_min(unit->separation_radius, unit->flock_radius),
        .cohesion = unit->cohesion,
        .separation = unit->separation,
        .alignment = unit->alignment / sw_max(unit->speed, 1e-3F),
        .max_neighbors = unit->max_neighbors,
    };
    uint64_t salt = unit->max_neighbors > 0 ? sw_random_word(&squad->state->random) : 0;
    sw_flocking_steer(squad->index, &rules, salt, match->agents.steer_x, match->agents.steer_y,
                      &match->interrupt);
}

static void wander(sw_match *match, sw_squad *squad) {
    const sw_unit *unit = squad->unit;
    SW_EACH_LIVING(squad, i, id) {
        sw_vec force = sw_wander(&match->agents.wander[id], sw_velocity(match, id), unit->wander_distance,
                                 unit->wander_drift, &squad->state->random);
        match->agents.steer_x[id] += unit->wander * force.x;
        match->agents.steer_y[id] += unit->wander * force.y;
    }
}

/* Steering turns an agent, but never slows it below the pace of its goal: forces that cancel would stall a
 * crowd in a doorway. */
static void blend(sw_match *match, const sw_squad *squad) {
    const sw_agents *agents = &match->agents;
    SW_EACH_LIVING(squad, i, id) {
        sw_vec goal = agents->goal[id];
        sw_vec sum = sw_add(goal, (sw_vec){agents->steer_x[id], agents->steer_y[id]});
        float squared = sw_max(sw_dot(sum, sum), 1e-12F);
        float squared_pace = sw_min(sw_max(sw_dot(goal, goal), squared), 1);
        agents->heading[id] = sw_scale(sum, sqrtf(squared_pace / squared));
    }
}

static void smooth(sw_match *match, sw_squad *squad) {
    int32_t span = squad->unit->smoothing, slot = match->now->tick % span;
    SW_EACH_LIVING(squad, i, id) {
        sw_vec *history = squad->history + (size_t)(id - squad->first) * span, sum = {0, 0};
        history[slot] = match->agents.heading[id];
        for (int32_t past = 0; past < span; past++) {
            sum = sw_add(sum, history[past]);
        }
        match->agents.heading[id] = sw_scale(sum, 1 / (float)span);
    }
}

static void hold_leader_back(sw_match *match, const sw_squad *squad) {
    int32_t leader = squad->state->leader;
    if (squad->state->alive > 1 && !match->agents.engaged[leader]) {
        match->agents.heading[leader] = sw_scale(match->agents.heading[leader], squad->unit->leader_pace);
    }
}

void sw_steer(sw_match *match) {
    SW_EACH_SQUAD(match, squad) {
        if (squad->state->alive == 0 || squad->plan->strategy->stands) {
            continue;
        }
        flock(match, squad);
        if (squad->follows) {
            sw_follow_leader(match, squad);
        }
        if (squad->unit->wander > 0) {
            wander(match, squad);
        }
        if (squad->unit->dodge > 0) {
            sw_dodge(match, squad);
        }
        blend(match, squad);
        if (squad->follows) {
            hold_leader_back(match, squad);
        }
        if (squad->unit->smoothing > 1) {
            smooth(match, squad);
        }
    }
}
