/* A squad's scent fields. */
#pragma once

#include "match/perception/knowledge.h"
#include "match/world/terrain.h"

#define SW_SCENT_STRENGTH 1000

/* Spreads one of the squad's fields for a tick. The sources emit, and the squad's own agents block. */
const sw_field *sw_spread_scent(sw_squad *squad, int32_t index, sw_places sources);

/* An agent's heading to the neighbouring cell with the most scent, or zero on a peak. */
static inline sw_vec sw_uphill(const sw_match *match, const sw_field *field, int32_t id) {
    return sw_towards_neighbor(sw_position(match, id), sw_field_uphill(field, match->agents.cell[id]));
}
