/* Finds where the agents of an entering squad stand. Solid bodies keep clear of each other where their spawn
 * has room, and otherwise overlap as little as a few tries allow. */
#pragma once

#include "match/world/state.h"

/* Makes match->placing. */
sw_status sw_placing_create(sw_match *match);

/* Sets the position and cell of every agent whose squad enters in this tick. */
void sw_place_entrants(sw_match *match);

/* The same for some dead agents that respawn. */
void sw_place_again(const sw_squad *squad, const int32_t *ids, int32_t count);

/* Puts an agent at the nearest place to a finite position at which it can stand. Its ground has some floor.
 */
void sw_put_on_floor(const sw_squad *squad, int32_t id, sw_vec position);
