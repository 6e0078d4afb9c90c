#include "match/control/strategy.h"

#include "base/memory.h"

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

static size_t size_of_state(const sw_squad *squad) {
    return (size_t)squad->plan->count * squad->plan->control.state_columns * sizeof(double);
}

const sw_strategy sw_external_strategy = {.name = "external", .memory_size = size_of_state};

sw_status sw_plan_set_strategy(sw_squad_plan *plan, const sw_strategy *strategy, const double *values,
                               size_t count) {
    plan->strategy = strategy;
    plan->control = (sw_control){.every = 1, .steering = strategy->steering, .tactics = strategy->tactics};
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
