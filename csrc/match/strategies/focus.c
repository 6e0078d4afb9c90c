/* Gathers, and then attacks by value without overkill (fighting.h). It never gives ground. */
#include "match/strategies/fighting.h"

typedef struct settings {
    float gather, range, charge;
    int32_t by_value, no_overkill;
} settings;

/* clang-format off */
static const sw_parameter parameters[] = {
    {"focus.gather", offsetof(settings, gather), SW_REAL, 1.5, 0, 1000,
     "On the march, an agent waits when it is this many cells ahead of its team's mean. 0 never waits."},
    {"focus.range", offsetof(settings, range), SW_REAL, 0.7, 0, 1,
     "The share of its range at which a shooter stops."},
    {"focus.charge", offsetof(settings, charge), SW_REAL, 2, 0, 100,
     "An agent that strikes leaves its route for an enemy this far beyond its reach."},
    {"focus.by_value", offsetof(settings, by_value), SW_FLAG, 1, 0, 1,
     "Whether it attacks the enemy that deals the most damage for its health, allowing for misses. Otherwise it attacks the nearest."},
    {"focus.no_overkill", offsetof(settings, no_overkill), SW_FLAG, 1, 0, 1,
     "Whether that health leaves out the damage that is already on its way."},
    {0},
};
/* clang-format on */

static void direct(sw_match *match, sw_squad *squad) {
    (void)match;
    const settings *own = squad->plan->settings;
    sw_script script = {.gather = own->gather,
                        .range = own->range,
                        .charge = own->charge,
                        .rest = 1,
                        .advance = 1,
                        .by_value = own->by_value,
                        .no_overkill = own->no_overkill};
    sw_fight(squad, &script, NULL);
}

const sw_strategy sw_focus_strategy = {
    .name = "focus",
    .parameters = parameters,
    .fights = true,
    .distance_count = 1,
    .memory_size = sw_patience_size,
    .make_workspace = sw_equip_fighters,
    .direct = direct,
};
