/* Stands and fights. It asks for no steering, so nothing moves it. */
#include "match/control/strategy.h"

static void direct(sw_match *match, sw_squad *squad) {
    SW_EACH_LIVING(squad, i, id) {
        match->agents.order[id] = (sw_vec){0, 0};
    }
}

const sw_strategy sw_hold_strategy = {.name = "hold", .direct = direct};
