/* The forks that a user's strategy makes. They are known by number, and last until its call ends. */
#pragma once

#include "match/control/requests.h"

/* With more, the one that has gone unused for the longest is given up. */
#define SW_MAX_FORKS 32

/* SW_INVALID if that fork is no more. */
sw_status sw_turn_to_fork(sw_asking *asking, int64_t number);

/* Their memory serves the next call. */
void sw_drop_forks(sw_view *view);
