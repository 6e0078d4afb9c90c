#include "match/strategy.h"

#include "match/match.h"

extern const sw_strategy sw_astar_strategy, sw_diffusion_strategy, sw_flow_strategy, sw_leader_strategy,
    sw_evade_strategy, sw_hold_strategy;

const sw_strategy *const sw_strategies[] = {
    &sw_astar_strategy,
    &sw_diffusion_strategy,
    &sw_flow_strategy,
    &sw_leader_strategy,
    &sw_evade_strategy,
    &sw_hold_strategy,
    NULL,
};

const sw_strategy sw_external_strategy = {.name = "external"};

sw_status sw_match_set_goal(sw_match *match, int32_t id, double x, double y) {
    if (!isfinite(x) || !isfinite(y)) {
        return SW_INVALID;
    }
    /* Scaled first, so that a huge direction does not overflow when it is squared. */
    double scale = fmax(fmax(fabs(x), fabs(y)), 1);
    match->agents.goal[id] = sw_truncate((sw_vec){(float)(x / scale), (float)(y / scale)});
    return SW_OK;
}
