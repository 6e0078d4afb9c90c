/* A strategy says where a squad goes. To add one, write a file in strategies/ and list it in strategy.c. */
#pragma once

#include "match/state.h"

typedef struct sw_strategy {
    const char *name;
    bool hunts;  /* its agents charge an enemy who is near */
    bool stands; /* its agents never move */
    /* What the squad is given. */
    bool needs_leader, needs_field, needs_distances;
    /* The longest route that its agents follow, in cells. NULL if they follow none. */
    float (*route_length)(const sw_unit *unit);
    /* The size of squad->memory, which starts as zeros and may hold no pointers. NULL for none. */
    size_t (*memory_size)(const sw_scenario *scenario, const sw_squad_plan *plan);
    /* Sets the goal of each living agent. NULL if an sw_controller does. */
    sw_status (*direct)(sw_match *match, sw_squad *squad);
} sw_strategy;

/* Ends with NULL. */
extern const sw_strategy *const sw_strategies[];

/* For squads that a caller directs. */
extern const sw_strategy sw_external_strategy;
