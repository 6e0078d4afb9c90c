/* Delayed messages, delivered by time and then in the order sent. */
#pragma once

#include "match/world/state.h"

/* Delivers it `delay` ticks from now, or in the next tick for 0. The queue has room for one SW_RESUME an
 * agent and one SW_VOLLEY a squad, so neither sends another before the last has arrived. */
void sw_send_message(sw_match *match, sw_message message, int32_t delay);

void sw_deliver_messages(sw_match *match);

/* Drops those of all other teams. */
void sw_keep_messages_of(sw_match *match, int32_t team);
