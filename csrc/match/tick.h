/* What making a match needs from tick.c. */
#pragma once

#include "match/world/state.h"

/* Brings a match whose memory is laid out to tick 0. */
sw_status sw_match_begin(sw_match *match, uint64_t seed);
