/* Terrain that rules change. Such a match has a grid of its own, whose cells are in its arena, and its forks
 * share that grid. */
#pragma once

#include "grid/edit.h"
#include "match/world/arena.h"
#include "match/world/state.h"

/* Makes match->terrain and match->grid. The grid is the scenario's until the arena is laid out. */
sw_status sw_terrain_create(sw_match *match);
void sw_terrain_lay_out(sw_match *match, sw_arena *from);

/* The ground of the match's own for large bodies that have this one in the scenario. */
sw_status sw_own_ground(sw_match *match, const sw_ground *original, sw_ground *own);

/* Writes the scenario's terrain into the arena. */
void sw_restore_terrain(sw_match *match);

/* Works out again all that follows from the terrain in the arena, if that is another than before. */
sw_status sw_take_terrain(sw_match *match);

/* Applies changes that leave some floor, and moves the agents out of the cells that close. A failure leaves
 * the match of no further use. */
sw_status sw_change_terrain(sw_match *match, const sw_change *changes, size_t count);
