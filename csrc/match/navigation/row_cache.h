/* Rows of bytes that depend on nothing but the terrain and one of its cells, such as the distances from that
 * cell.
 *
 * The matches of a process share the rows of equal maps, on any thread, within SW_ROW_CACHE_BUDGET bytes. A
 * row that finds no room there is worked out again when it is next needed, so the cache never changes a
 * result.
 */
#pragma once

#include "match/world/state.h"

#define SW_ROW_CACHE_BUDGET ((size_t)256 << 20)

/* One user's way in. Only rows of the terrain that the match began with are shared. */
typedef struct sw_row_cache sw_row_cache;

/* Writes the row of a cell over whatever `row` held. */
typedef void (*sw_row_filler)(void *context, int32_t cell, void *row);

/* `kind` names what the rows hold: users that give the same kind and ground must fill them alike. A row stays
 * valid until `kept` others have been asked for. This takes all the memory that the cache will need, as one
 * of the match's resources. */
sw_row_cache *sw_row_cache_open(sw_match *match, const sw_ground *ground, const char *kind, size_t row_size,
                                int32_t kept);

/* Whether the shared rows have room for every passable cell's, so that none is worked out again and again. */
bool sw_keeps_every_row(const sw_row_cache *cache);

/* The row of a passable cell, aligned to 8 bytes. */
const void *sw_cached_row(sw_row_cache *cache, int32_t cell, sw_row_filler fill, void *context);
