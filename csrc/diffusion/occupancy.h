/* An occupancy map: a field of how likely each cell is to hold something that is out of sight.
 *
 * It is an sw_field whose walls turn the scent back, so stepping it spreads the chance and loses none in
 * corridors. It is saved, loaded and destroyed as any other, and takes no sources or blockers. Only the
 * ratios of its values mean anything.
 *
 * The idea is Damián Isla's. */
#pragma once

#include "base/vector.h"
#include "diffusion/field.h"

sw_status sw_occupancy_create(const sw_grid *grid, const sw_interrupt *interrupt, sw_field **field);

/* After its grid has changed in place. */
void sw_occupancy_take_terrain(sw_field *field);

/* Sets every floor cell to `value`, from 0 to 1. */
void sw_occupancy_fill(sw_field *field, float value, const sw_interrupt *interrupt);

/* Raises each of these cells that is floor to at least `value`, from 1e-20 to 1. */
void sw_occupancy_raise(sw_field *field, const int32_t *cells, int32_t count, float value);

/* Empties the cell under `eye`, and those within `radius` whose centres it can see. It also marks them in
 * `seen`, which has an entry for each cell, and returns whether any mark is new. */
bool sw_occupancy_look(sw_field *field, bool *seen, sw_vec eye, float radius, const sw_interrupt *interrupt);

/* Empties the cells that are marked in `seen`, and leaves no other floor cell empty. */
void sw_occupancy_keep_unseen(sw_field *field, const bool *seen, const sw_interrupt *interrupt);

/* Scratch for sw_occupancy_places. NULL for want of memory. Free it with sw_free. */
typedef struct sw_leads sw_leads;
sw_leads *sw_leads_create(const sw_grid *grid, int32_t searchers);

/* Replaces the `old_count` places to look by new ones, at most one for each searcher, and returns their
 * number.
 *
 * Each searcher has the cells to which it is nearest. If an old place is among them and not yet empty, it
 * keeps that, so that nobody swings between two. Otherwise it takes the shortest route that has the most
 * chance for each step, and its place is the first cell on that route that is not empty. One with only poor
 * routes has none. */
int32_t sw_occupancy_places(const sw_field *field, sw_leads *leads, const int32_t *cells, int32_t searchers,
                            int32_t *places, int32_t old_count, const sw_interrupt *interrupt);

/* The likeliest of these cells that is in the region, or 0 if all such are empty. */
int32_t sw_occupancy_likeliest(const sw_field *field, const int32_t *cells, int32_t count, int32_t region);
