/* Stands and fights. */
#include "match/strategy.h"

static sw_status direct(sw_match *match, sw_squad *squad) {
    SW_EACH_LIVING(squad, id) {
        match->agents.goal[id] = (sw_vec){0, 0};
    }
    return SW_OK;
}

const sw_strategy sw_hold_strategy = {.name = "hold", .stands = true, .direct = direct};
