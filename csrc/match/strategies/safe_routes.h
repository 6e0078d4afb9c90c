/* A safe way for an evader that has somewhere to go: the best route over ground that costs more near enemies.
 */
#pragma once

#include "match/world/state.h"

typedef struct sw_safe_routes {
    sw_grid ground; /* the map, with costs of its own */
    sw_search *ways;
} sw_safe_routes;

/* It takes resources only for a squad that has a goal. */
void sw_safe_routes_open(sw_safe_routes *safe, const sw_squad *squad);

/* The field that leads safely to the squad's goal, or NULL unless
 * sw_has_destination. `danger` is the field of route costs from the enemies, and ground further than `margin`
 * from them is safe. The result lasts until the next call, and takes a pass over the map.
 */
sw_search *sw_safe_ways(sw_safe_routes *safe, sw_squad *squad, sw_search *danger, float margin);

/* Gives the agent a route along those ways for `lifetime` ticks, unless an enemy could cut off its next few
 * steps, or there is no way. `chase` is the cells that an enemy covers while the agent covers one. */
bool sw_take_safe_way(sw_squad *squad, sw_search *ways, sw_search *danger, int32_t id, float chase,
                      int32_t lifetime);
