/* A squad's scent field. */
#pragma once

#include "match/navigation/steps.h"
#include "match/perception/knowledge.h"

#define SW_SCENT_STRENGTH 1000

/* Spreads it for a tick. The sources emit, and the squad's own agents block. */
void sw_spread_scent(sw_squad *squad, sw_places sources);

/* An agent's heading to a neighbouring cell with the most scent, or zero on a peak. */
static inline sw_vec sw_uphill(const sw_squad *squad, int32_t id) {
    return sw_take_step(squad, id, sw_field_uphill_steps(squad->scent, squad->match->agents.cell[id]));
}
