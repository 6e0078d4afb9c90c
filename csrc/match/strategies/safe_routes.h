/* A safe way for an evader that has somewhere to go: the best route over ground that costs more near enemies.
 */
#pragma once

#include "match/world/state.h"

/* It makes match->safety only if some squad would use it. */
sw_status sw_safety_create(sw_match *match);
void sw_safety_destroy(sw_safety *safety);

/* For a built-in strategy that does not hunt: the field that leads safely to the squad's goal, or NULL unless
 * sw_has_destination. `danger` is the field of route costs from the enemies, and ground further than `margin`
 * from them is safe. The result lasts until the next call for the same match, and takes a pass over the map.
 */
sw_search *sw_safe_ways(sw_squad *squad, sw_search *danger, float margin);

/* Gives the agent a route along those ways for `lifetime` ticks, unless an enemy could cut off its next few
 * steps, or there is no way. `chase` is the cells that an enemy covers while the agent covers one. */
bool sw_take_safe_way(sw_squad *squad, sw_search *ways, sw_search *danger, int32_t id, float chase,
                      int32_t lifetime);
