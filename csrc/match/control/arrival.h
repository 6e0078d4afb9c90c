/* Coming to rest. Solid bodies cannot all stand on their goal, so those who are as near as the others let
 * them have arrived too, and stand. */
#pragma once

#include "match/world/state.h"

typedef struct sw_arrival {
    sw_vec goal;
    enum { SW_ON_ITS_WAY, SW_MAY_JOIN, SW_AT_GOAL, SW_JOINED } state;
    int32_t next; /* for sw_join_arrived */
} sw_arrival;

/* Takes match->arrivals of the squad's living agents. Those that may join do so if they touch a mate that has
 * arrived at the same goal. With `compact`, they must also be as near the goal as a heap of so many would be.
 */
void sw_join_arrived(const sw_squad *squad, bool compact);

/* For a built-in strategy: stops the agents that have arrived in its zone, or beside the allies that it stays
 * with.
 */
void sw_rest_on_arrival(sw_squad *squad);
