/* Stands and fights. */
#include "match/control/strategy.h"

static void direct(sw_match *match, sw_squad *squad) {
    SW_EACH_LIVING(squad, i, id) {
        match->agents.goal[id] = (sw_vec){0, 0};
    }
}

const sw_strategy sw_hold_strategy = {.name = "hold", .reserved = true, .stands = true, .direct = direct};
