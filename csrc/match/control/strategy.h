/* A strategy says where a squad goes. To add one, write a file in strategies/ and a line in strategy.c.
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
    bool reserved; /* a user's strategy may not have this name; true only for those of release 1.0 */

    /* Either may be NULL, and ends with a row of zeros. The parameters fill squad->plan->settings. */
    const sw_parameter *parameters;
    const sw_default *defaults;

    bool hunts;  /* its agents charge an enemy who is near */
    bool stands; /* its agents never move */
    bool needs_leader;
    int32_t distance_count; /* of squad->distances */
    int32_t field_count;    /* of squad->fields */
    /* How its fields spread. NULL if it has none. */
    sw_diffusion (*diffusion)(const void *settings);
    /* The longest route that its agents follow, in cells. NULL if they follow none. */
    float (*route_length)(const sw_squad_plan *plan);
    /* The size of squad->memory, which starts as zeros and may hold no pointers. NULL for none. */
    size_t (*memory_size)(const sw_squad *squad);
    /* The size of squad->workspace, which starts as zeros. It may hold pointers, but nothing that a later
     * tick needs: a copy of a match gets a new one. It is closed even if opening it failed. */
    size_t workspace_size;
    sw_status (*open_workspace)(sw_squad *squad);
    void (*close_workspace)(sw_squad *squad);

    /* Sets the goal of each living agent. NULL if an sw_controller does. */
    void (*direct)(sw_match *match, sw_squad *squad);
    /* The next goal of a hunter so fast that it enters several cells in a tick, or zero to stop. It is asked
     * while others move, so it may use only what `direct` left. With NULL, such a hunter stops in each cell.
     */
    sw_vec (*onward)(sw_match *match, sw_squad *squad, int32_t id);
} sw_strategy;

/* Ends with NULL. */
extern const sw_strategy *const sw_strategies[];

/* For squads that a caller directs. */
extern const sw_strategy sw_external_strategy;

/* Fills the unit and allocates the settings of a plan that has its strategy. `values` has the unit's
 * parameters and then the strategy's. SW_INVALID if there are too many or too few, or one is out of range. */
sw_status sw_plan_set_parameters(sw_squad_plan *plan, const double *values, size_t count);
