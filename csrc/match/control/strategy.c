#include "match/control/strategy.h"

#include "base/memory.h"

/* clang-format off */
#define STRATEGIES(X) \
    X(sw_astar_strategy) \
    X(sw_diffusion_strategy) \
    X(sw_flow_strategy) \
    X(sw_leader_strategy) \
    X(sw_net_strategy) \
    X(sw_focus_strategy) \
    X(sw_kite_strategy) \
    X(sw_lookahead_strategy) \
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

/* The parameters of the built-in strategies that come before this one: all, if it is none of them. */
static size_t parameters_before(const sw_strategy *strategy) {
    size_t count = 0;
    for (const sw_strategy *const *entry = sw_strategies; *entry != NULL && *entry != strategy; entry++) {
        count += sw_parameter_count((*entry)->parameters);
    }
    return count;
}

void sw_plan_switch(sw_squad_plan *plan, const sw_strategy *strategy) {
    plan->strategy = strategy;
    plan->control = (sw_control){.every = 1, .steering = strategy->steering, .tactics = strategy->tactics};
    plan->settings = (unsigned char *)plan->all_settings + parameters_before(strategy) * SW_PARAMETER_SIZE;
}

sw_status sw_plan_set_strategy(sw_squad_plan *plan, const sw_strategy *strategy, const double *values,
                               size_t count) {
    size_t of_unit = sw_parameter_count(sw_unit_parameters), of_strategies = parameters_before(NULL);
    if (count != of_unit + of_strategies) {
        return SW_INVALID;
    }
    unsigned char *next = plan->all_settings = sw_allocate(of_strategies, SW_PARAMETER_SIZE);
    if (next == NULL) {
        return SW_NO_MEMORY;
    }
    sw_plan_switch(plan, strategy);
    SW_TRY(sw_store_parameters(sw_unit_parameters, values, &plan->unit));
    values += of_unit;
    for (const sw_strategy *const *entry = sw_strategies; *entry != NULL; entry++) {
        SW_TRY(sw_store_parameters((*entry)->parameters, values, next));
        values += sw_parameter_count((*entry)->parameters);
        next += sw_parameter_count((*entry)->parameters) * SW_PARAMETER_SIZE;
    }
    return SW_OK;
}
