#include "match/control/controller.h"

#include "base/clock.h"
#include "match/control/arrival.h"
#include "match/control/fork_requests.h"
#include "match/control/strategy.h"
#include "match/navigation/distances.h"
#include "match/perception/view.h"
#include "match/phases.h"
#include "match/record/recording.h"
#include "match/rules/world.h"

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
    squad->state->afresh = 0;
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
    bool *has_drawn = sw_has_drawn(view);
    if (*has_drawn) {
        sw_record_erase(view->match, sw_author_of(view));
        *has_drawn = false;
    }
    view->random = squad == NULL ? view->match->rules->random : squad->state->controller_random;
    view->interrupt = view->match->caller_interrupt;
    view->failure = SW_OK;
    view->submitted = view->has_aims = view->has_actions = false;
    sw_drop_forks(view);
    return squad == NULL ? sw_world_fill(view) : sw_view_fill(view);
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

void sw_give_aims(const sw_view *view) {
    const sw_squad *squad = view->squad;
    for (int32_t i = 0; (view->has_aims || squad->state->gives_aims) && i < squad->state->alive; i++) {
        sw_give_aim(squad, squad->living[i], view->has_aims ? view->aims[i] : SW_ANYONE);
    }
}

sw_vec sw_close_in(const sw_squad *squad, int32_t id, int32_t enemy) {
    sw_vec position = sw_position(squad->match, id), there = sw_known_position(squad, enemy);
    sw_vec offset = sw_subtract(there, position);
    bool in_range = squad->unit->shot_damage > 0 && sw_length(offset) < 0.9F * squad->range;
    return in_range ? (sw_vec){0, 0} : sw_normalize(offset);
}
