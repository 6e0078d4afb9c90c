/* What a match allocates. It is all freed with the match, so nothing else needs code to destroy it.
 *
 * Each function returns NULL for want of memory, and notes that. So ask for several things, and then check
 * once with sw_memory_status. */
#pragma once

#include "match/world/state.h"

/* Takes over `object`, which may be NULL after a failure. */
void *sw_own(sw_match *match, void *object, void (*destroy)(void *object));

/* Has `renew` called with the object that was last taken over, whenever rules have changed the terrain. */
typedef sw_status (*sw_renewal)(void *object);
void *sw_follow_terrain(sw_match *match, void *object, sw_renewal renew);
sw_status sw_renew_resources(const sw_match *match);

/* Zeroed. */
void *sw_new_array(sw_match *match, size_t count, size_t size);

/* It asks the match's interrupt. */
sw_search *sw_new_search(sw_match *match, const sw_grid *grid);

sw_neighbors *sw_new_index(sw_match *match, int32_t capacity, float radius);

/* Takes over the field that a call with this status has made, and returns the status. `renew` is NULL for
 * plain scent. */
sw_status sw_own_field(sw_match *match, sw_status status, sw_field **field, sw_renewal renew);

/* SW_NO_MEMORY if anything has failed since the last call. */
sw_status sw_memory_status(sw_match *match);

void sw_free_resources(sw_match *match);
