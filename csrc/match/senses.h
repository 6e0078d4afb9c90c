/* Questions about enemies. */
#pragma once

#include "match/state.h"

/* Rebuilds each squad's spatial index from the agents' positions. */
void sw_index_squads(sw_match *match);

/* Writes the cell of every living enemy, and returns their number. */
int32_t sw_enemy_cells(const sw_match *match, const sw_squad *squad, int32_t *cells);

/* The nearest enemy at any distance that a route leads to, or SW_NOBODY. */
int32_t sw_nearest_reachable_enemy(const sw_match *match, const sw_squad *squad, int32_t id);

/* Where to aim at `target` with something that moves at `speed`, given the unit's pursuit. */
sw_vec sw_predict(const sw_match *match, const sw_unit *unit, int32_t id, int32_t target, float speed);
