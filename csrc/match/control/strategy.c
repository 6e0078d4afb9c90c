#include "match/control/strategy.h"

#include "base/memory.h"
#include "match/match.h"

/* clang-format off */
#define STRATEGIES(X) \
    X(sw_astar_strategy) \
    X(sw_diffusion_strategy) \
    X(sw_flow_strategy) \
    X(sw_leader_strategy) \
    X(sw_net_strategy) \
    X(sw_evade_strategy) \
    X(sw_trail_strategy) \
    X(sw_hold_strategy)
/* clang-format on */

#define DECLARE(record) extern const sw_strategy record;
#define ADDRESS(record) &(record),
STRATEGIES(DECLARE)
const sw_strategy *const sw_strategies[] = {STRATEGIES(ADDRESS) NULL};

const sw_strategy sw_external_strategy = {.name = "external"};

sw_status sw_plan_set_parameters(sw_squad_plan *plan, const double *values, size_t count) {
    size_t of_unit = sw_parameter_count(sw_unit_parameters);
    size_t of_strategy = sw_parameter_count(plan->strategy->parameters);
    if (count != of_unit + of_strategy) {
        return SW_INVALID;
    }
    plan->settings = sw_allocate(of_strategy, SW_PARAMETER_SIZE);
    if (plan->settings == NULL) {
        return SW_NO_MEMORY;
    }
    SW_TRY(sw_store_parameters(sw_unit_parameters, values, &plan->unit));
    return sw_store_parameters(plan->strategy->parameters, values + of_unit, plan->settings);
}

sw_status sw_match_set_goal(sw_match *match, int32_t id, double x, double y) {
    if (!isfinite(x) || !isfinite(y)) {
        return SW_INVALID;
    }
    /* Scaled first, so that a huge direction does not overflow when it is squared. */
    double longer = fabs(x) > fabs(y) ? fabs(x) : fabs(y), scale = longer > 1 ? longer : 1;
    match->agents.goal[id] = sw_truncate((sw_vec){(float)(x / scale), (float)(y / scale)});
    return SW_OK;
}
