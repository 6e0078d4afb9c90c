/* Blends each agent's intent with its steering forces. */
#include "match/perception/knowledge.h"
#include "match/phases.h"
#include "match/world/terrain.h"
#include "steering/flocking.h"
#include "steering/forces.h"

#include <string.h>

/* The most that an agent moves while a turn is smoothed: in cells on a route, and in radii in a charge. With
 * more it could miss the same turning, or circle its enemy, for ever. */
#define ROUTE_LAG 3.0F
#define CHARGE_LAG 4.0F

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

/* Flocking turns an agent on its way. It would only shake a solid one that has arrived, or that bodies hold
 * back. */
static void damp_flocking(const sw_match *match, const sw_squad *squad) {
    const sw_agents *agents = &match->agents;
    bool roams = (squad->follows && !sw_leader_has_arrived(squad)) || squad->unit->wander > 0;
    SW_EACH_LIVING(squad, i, id) {
        float share = roams ? 1 : sw_min(sw_dot(agents->intent[id], agents->intent[id]), 1);
        share = agents->jam[id].held ? 0 : share;
        agents->steer_x[id] *= share;
        agents->steer_y[id] *= share;
    }
}

static void wander(sw_match *match, sw_squad *squad) {
    const sw_unit *unit = squad->unit;
    float drift = match->substep.first ? unit->wander_drift : 0;
    SW_EACH_LIVING(squad, i, id) {
        sw_vec force = sw_wander(&match->agents.wander[id], sw_velocity(match, id), unit->wander_distance,
                                 drift, &squad->state->random);
        match->agents.steer_x[id] += unit->wander * force.x;
        match->agents.steer_y[id] += unit->wander * force.y;
    }
}

/* Steering turns an agent, but never slows it below the pace of its intent: forces that cancel would stall a
 * crowd in a doorway. */
static void blend(const sw_vec *restrict intents, const float *restrict steer_x,
                  const float *restrict steer_y, sw_vec *restrict headings, int32_t count) {
    for (int32_t i = 0; i < count; i++) {
        sw_vec sum = sw_add(intents[i], (sw_vec){steer_x[i], steer_y[i]});
        float squared = sw_max(sw_dot(sum, sum), 1e-12F);
        float squared_pace = sw_min(sw_max(sw_dot(intents[i], intents[i]), squared), 1);
        headings[i] = sw_scale(sum, sqrtf(squared_pace / squared));
    }
}

static int32_t ticks_to_smooth(const sw_match *match, const sw_unit *unit, int32_t id) {
    float stride = sw_stride_of(match, id);
    float lag = match->agents.engaged[id] ? sw_min(CHARGE_LAG * unit->radius, ROUTE_LAG) : ROUTE_LAG;
    if (stride * (float)unit->smoothing <= lag && stride <= 1) {
        return unit->smoothing;
    }
    return stride > sw_min(lag, 1) ? 1 : (int32_t)(lag / stride);
}

static void smooth(sw_match *match, sw_squad *squad) {
    int32_t span = squad->unit->smoothing, newest = match->now->tick % span;
    SW_EACH_LIVING(squad, i, id) {
        sw_vec *history = squad->history + (size_t)(id - squad->first) * span, sum = {0, 0};
        history[newest] = match->agents.heading[id];
        int32_t ticks = ticks_to_smooth(match, squad->unit, id);
        for (int32_t slot = newest; slot > newest - ticks; slot--) {
            sum = sw_add(sum, history[slot < 0 ? slot + span : slot]);
        }
        match->agents.heading[id] = sw_scale(sum, 1 / (float)ticks);
    }
}

static void steer_squad(sw_match *match, sw_squad *squad) {
    flock(match, squad);
    if (squad->unit->solid) {
        damp_flocking(match, squad);
    }
    float leader_pace = squad->follows ? sw_follow_leader(match, squad) : 1;
    if (squad->unit->wander > 0) {
        wander(match, squad);
    }
    if (squad->unit->dodge > 0) {
        sw_dodge(match, squad);
    }
    /* The dead among them are blended too, since one plain loop is the quicker. */
    const sw_agents *agents = &match->agents;
    int32_t first = squad->living[0], count = squad->living[squad->state->alive - 1] + 1 - first;
    blend(agents->intent + first, agents->steer_x + first, agents->steer_y + first, agents->heading + first,
          count);
    if (squad->follows) {
        sw_vec *heading = &match->agents.heading[squad->state->leader];
        *heading = sw_scale(*heading, leader_pace);
    }
    if (squad->unit->smoothing > 1) {
        smooth(match, squad);
    }
}

void sw_steer(sw_match *match) {
    const sw_agents *agents = &match->agents;
    SW_EACH_SQUAD(match, squad) {
        if (!sw_starts_step(squad)) {
            continue;
        }
        if (squad->plan->control.steering) {
            steer_squad(match, squad);
        } else {
            memcpy(agents->heading + squad->first, agents->intent + squad->first,
                   squad->plan->count * sizeof(sw_vec));
        }
    }
}
