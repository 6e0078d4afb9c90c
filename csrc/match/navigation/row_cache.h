/* Rows of bytes that depend on nothing but a map and one of its cells, such as the distances from that cell.
 *
 * The matches of a process share the rows of equal maps, on any thread, within SW_CACHE_BUDGET bytes. A row
 * that finds no room there is worked out again when it is next needed, so the cache never changes a result.
 */
#pragma once

#include "grid/grid.h"

#define SW_CACHE_BUDGET ((size_t)128 << 20)

/* One user's way in. It belongs to one thread at a time. */
typedef struct sw_cache sw_cache;

/* Writes the row of a cell over whatever `row` held. False if it was interrupted. */
typedef bool (*sw_cache_fill)(void *context, int32_t cell, void *row);

/* `kind` names what the rows hold: users that give the same kind must fill them alike. A row stays valid
 * until `kept` others have been asked for. This takes all the memory that the cache will need. */
sw_status sw_cache_open(const sw_grid *grid, const char *kind, size_t row_size, int32_t kept,
                        sw_cache **cache);

/* Accepts NULL. The shared rows stay, until another map needs their room. */
void sw_cache_close(sw_cache *cache);

/* Whether the shared rows have room for every passable cell's, so that none is worked out again and again. */
bool sw_cache_keeps_every_row(const sw_cache *cache);

/* The row of a passable cell, aligned to 8 bytes. After an interrupt it holds what `fill` left, and is not
 * kept. */
const void *sw_cache_row(sw_cache *cache, int32_t cell, sw_cache_fill fill, void *context);
