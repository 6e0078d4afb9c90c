/* Goals emit scent, the floor spreads it, and every agent climbs it. Agents absorb the scent, so those behind
 * take other routes. This is collaborative diffusion, as Vallgren (2012) has it from Repenning (2006). */
#include "match/control/strategy.h"
#include "match/navigation/scent.h"

typedef sw_diffusion settings;

/* clang-format off */
static const sw_parameter parameters[] = {
    {"diffusion.rate", offsetof(settings, rate), SW_REAL, 0.25, 1e-6, 0.25,
     "Share of a cell's scent passed to each neighbour. Above 0.25 the field diverges."},
    {"diffusion.decay", offsetof(settings, decay), SW_REAL, 0.05, 0, 0.99,
     "Share of the scent lost in an iteration. Keep it at least the target's cells per tick over the iterations."},
    {"diffusion.iterations", offsetof(settings, iterations), SW_WHOLE, 4, 1, 1e4,
     "Iterations in a tick."},
    {"diffusion.transmit", offsetof(settings, transmit), SW_REAL, 0.01, 0, 1,
     "Share of the scent that passes a squad member. At 1 nobody blocks it."},
    {0},
};
/* clang-format on */

static bool all_smell_it(const sw_squad *squad) {
    bool all = true;
    SW_EACH_LIVING(squad, i, id) {
        all &= sw_field_uphill_steps(squad->scent, squad->match->agents.cell[id]) != 0;
    }
    return all;
}

static void direct(sw_match *match, sw_squad *squad) {
    int32_t warm_up =
        squad->state->afresh && match->parent != NULL ? match->grid->width + match->grid->height : 0;
    for (; warm_up > 0 && !all_smell_it(squad) && !sw_interrupted(&match->interrupt); warm_up--) {
        sw_spread_scent(squad, sw_goals_of(squad));
    }
    if (match->substep.first) {
        sw_spread_scent(squad, sw_goals_of(squad));
    }
    SW_EACH_LIVING(squad, i, id) {
        match->agents.order[id] = sw_uphill(squad, id);
    }
}

const sw_strategy sw_diffusion_strategy = {
    .name = "diffusion",
    .parameters = parameters,
    .steering = true,
    .tactics = true,
    .has_scent = true,
    .direct = direct,
};
