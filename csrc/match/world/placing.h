/* Finds where the agents of an entering squad stand. Solid bodies keep clear of each other where their spawn
 * has room, and otherwise overlap as little as a few tries allow. */
#pragma once

#include "match/world/state.h"

/* Makes match->placing. */
sw_status sw_placing_create(sw_match *match);

/* Sets the position and cell of every agent whose squad enters in this tick. */
void sw_place_entrants(sw_match *match);
