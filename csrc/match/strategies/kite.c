/* Keeps at range, dodges, and gives ground while it rests. It gathers and aims as focus does (fighting.h). */
#include "match/strategies/fighting.h"

typedef struct settings {
    float gather, range, fear, dodge, rest, charge;
} settings;

/* clang-format off */
static const sw_parameter parameters[] = {
    {"kite.gather", offsetof(settings, gather), SW_REAL, 1.5, 0, 1000,
     "As focus.gather."},
    {"kite.range", offsetof(settings, range), SW_REAL, 0.85, 0, 1,
     "The share of its range at which a shooter stops."},
    {"kite.fear", offsetof(settings, fear), SW_REAL, 0.6, 0, 1,
     "A shooter backs away from enemies that strike, once they are within this share of its range."},
    {"kite.dodge", offsetof(settings, dodge), SW_REAL, 0.45, 0, 10,
     "An agent steps out of the shots that would hit it within this many seconds."},
    {"kite.rest", offsetof(settings, rest), SW_REAL, 0.4, 0, 1,
     "An agent that has struck gives ground while more than this share of its rest is left. At 1 it never does."},
    {"kite.charge", offsetof(settings, charge), SW_REAL, 2, 0, 100,
     "As focus.charge."},
    {0},
};
/* clang-format on */

static void direct(sw_match *match, sw_squad *squad) {
    (void)match;
    const settings *own = squad->plan->settings;
    sw_script script = {.gather = own->gather,
                        .range = own->range,
                        .fear = own->fear,
                        .dodge = own->dodge,
                        .rest = own->rest,
                        .charge = own->charge,
                        .advance = 1,
                        .by_value = true,
                        .no_overkill = true};
    sw_fight(squad, &script, NULL);
}

const sw_strategy sw_kite_strategy = {
    .name = "kite",
    .parameters = parameters,
    .fights = true,
    .distance_count = 1,
    .memory_size = sw_patience_size,
    .make_workspace = sw_equip_fighters,
    .direct = direct,
};
