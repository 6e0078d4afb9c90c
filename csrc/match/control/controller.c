#include "match/control/controller.h"

#include "base/clock.h"
#include "match/control/arrival.h"
#include "match/control/strategy.h"
#include "match/navigation/distances.h"
#include "match/perception/view.h"
#include "match/phases.h"
#include "match/record/recording.h"

/* An order for up to this many cells misses no turning. The slack is for rounding. */
#define SURE_STRIDE 1.001F

static bool is_due(const sw_squad *squad) {
    const sw_match *match = squad->match;
    return sw_starts_step(squad) && !squad->directed &&
           (match->substep.first ? sw_ticks_played(match) >= squad->state->due
                                 : squad->plan->control.every == 1 && squad->stride > SURE_STRIDE);
}

/* Charges the squad for the time since `*clock`, and sets when it is next due. */
static void end_call(sw_squad *squad, double *clock) {
    /* A squad that enters late falls in with the others, as it does with an environment's steps. */
    int32_t every = squad->plan->control.every;
    squad->state->due = (sw_ticks_played(squad->match) / every + 1) * every;
    squad->directed = true;
    sw_end_round(squad);
    double now = sw_clock_seconds();
    squad->state->tally.planner_seconds += now - *clock;
    *clock = now;
}

void sw_run_strategies(sw_match *match) {
    double clock = 0;
    SW_EACH_SQUAD(match, squad) {
        if (!sw_is_external(squad) && is_due(squad) && !match->stopped) {
            clock = clock == 0 ? sw_clock_seconds() : clock;
            squad->plan->strategy->direct(match, squad);
            sw_rest_on_arrival(squad);
            end_call(squad, &clock);
        }
    }
}

sw_status sw_begin_call(sw_view *view) {
    sw_squad *squad = view->squad;
    if (squad->state->has_drawn) {
        sw_record_erase(squad->match, squad);
        squad->state->has_drawn = false;
    }
    view->random = squad->state->controller_random;
    view->interrupt = squad->match->caller_interrupt;
    view->failure = SW_OK;
    view->submitted = false;
    return sw_view_fill(view);
}

sw_status sw_ask_controller(sw_match *match, const sw_controller *controller) {
    double clock = 0;
    SW_EACH_SQUAD(match, squad) {
        if (sw_is_external(squad) && is_due(squad)) {
            clock = clock == 0 ? sw_clock_seconds() : clock;
            sw_view *view = sw_view_of(squad);
            SW_TRY(view == NULL ? SW_NO_MEMORY : sw_begin_call(view));
            SW_TRY(controller->decide(controller->context, view));
            squad->state->controller_random = view->random;
            sw_view_keep_state(view);
            end_call(squad, &clock);
        }
    }
    return SW_OK;
}

sw_status sw_give_order(sw_match *match, int32_t id, const double *direction) {
    double x = direction[0], y = direction[1];
    if (!isfinite(x) || !isfinite(y)) {
        return SW_INVALID;
    }
    /* Scaled first, so that a huge direction does not overflow when it is squared. */
    double longer = fabs(x) > fabs(y) ? fabs(x) : fabs(y), scale = longer > 1 ? longer : 1;
    sw_vec order = {(float)(x / scale), (float)(y / scale)};
    /* One of length 1 but for rounding stays as it is, so a built-in strategy's can be given exactly. */
    match->agents.order[id] = sw_dot(order, order) > 1.000001F ? sw_normalize(order) : order;
    return SW_OK;
}
