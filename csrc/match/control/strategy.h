/* A built-in strategy. To add one, write a file in strategies/ and a line in strategy.c.
 *
 * It is given enemies and goals (knowledge.h), routes (routes.h), distance fields (distances.h) and scent
 * (scent.h). Nothing that it calls can fail, and the core sees to interrupts. */
#pragma once

#include "match/world/state.h"

typedef struct sw_diffusion {
    float rate, decay, transmit;
    int32_t iterations; /* in a tick */
} sw_diffusion;

/* Another default for one of the unit's parameters. */
typedef struct sw_default {
    const char *key;
    double value;
} sw_default;

typedef struct sw_strategy {
    const char *name;

    /* Either may be NULL, and ends with a row of zeros. The parameters fill squad->plan->settings. */
    const sw_parameter *parameters;
    const sw_default *defaults;

    bool steering, tactics; /* see sw_control */
    bool fights;            /* it hunts without tactics, and gives its own aims */
    bool needs_leader;
    bool has_scent;         /* its settings then begin with an sw_diffusion */
    int32_t distance_count; /* the distance fields that it uses in a tick; at least one if it has a `goal` */
    /* The longest route that its agents follow, in cells. NULL if they follow none. */
    float (*route_length)(const sw_squad_plan *plan);
    /* The size of squad->memory, which starts as zeros and may hold no pointers. NULL for none. */
    size_t (*memory_size)(const sw_squad *squad);
    /* Sets squad->workspace, from resources.h. That may hold pointers, but nothing that a later tick needs,
     * since it is not copied with the match. NULL for none. */
    sw_status (*make_workspace)(sw_squad *squad);

    /* Sets the order of each living agent, as controller.h describes. NULL if the caller's controller does.
     */
    void (*direct)(sw_match *match, sw_squad *squad);
} sw_strategy;

/* Ends with NULL. */
extern const sw_strategy *const sw_strategies[];

/* For squads that the caller's controller directs. */
extern const sw_strategy sw_external_strategy;

static inline bool sw_is_external(const sw_squad *squad) {
    return squad->plan->strategy->direct == NULL;
}

/* Whether it goes for its enemies, and not away from them. */
static inline bool sw_hunts(const sw_squad *squad) {
    return squad->plan->control.tactics || squad->plan->strategy->fights;
}

/* Gives a plan that has its all_settings a strategy, with that strategy's control and settings. */
void sw_plan_switch(sw_squad_plan *plan, const sw_strategy *strategy);

/* Gives a plan its unit, its all_settings, which it allocates, and a strategy.
 * `values` has the unit's parameters and then each strategy's. SW_INVALID if there are too many or too few,
 * or one is out of range. */
sw_status sw_plan_set_strategy(sw_squad_plan *plan, const sw_strategy *strategy, const double *values,
                               size_t count);
