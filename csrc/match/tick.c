/* The tick. */
#include "match/match.h"

#include "base/clock.h"
#include "match/behaviour/messages.h"
#include "match/control/strategy.h"
#include "match/navigation/distances.h"
#include "match/perception/fog.h"
#include "match/phases.h"
#include "match/record/metrics.h"
#include "match/record/recording.h"
#include "match/rules/objectives.h"
#include "match/tick.h"

/* An interrupt waits this long for the tick to end, so that it seldom tears one. */
#define GRACE_SECONDS 0.25

/* Between ticks it never stops anything, so the loops of state.h are safe to use there. */
static bool tick_must_stop(void *context) {
    sw_match *match = context;
    if (match->torn && !match->stopped) {
        double now = sw_clock_seconds();
        if (match->tick_deadline == 0) {
            match->tick_deadline = now + GRACE_SECONDS;
        }
        match->stopped = now > match->tick_deadline && sw_interrupted(match->caller_interrupt);
    }
    return match->stopped;
}

/* Charges the squad for the time since `start`, and for its searches. Returns the time now. */
static double charge_planner(sw_squad *squad, double start) {
    sw_tally *tally = &squad->state->tally;
    for (int32_t i = 0; i < squad->plan->strategy->distance_count; i++) {
        tally->nodes_expanded += sw_take_expansions(&squad->distances[i]);
    }
    if (squad->to_goals != NULL) {
        tally->nodes_expanded += sw_take_expansions(squad->to_goals);
    }
    double now = sw_clock_seconds();
    tally->planner_seconds += now - start;
    return now;
}

static sw_status ask_controller(sw_match *match, const sw_controller *controller) {
    double start = sw_clock_seconds();
    SW_EACH_SQUAD(match, squad) {
        if (squad->state->alive > 0 && squad->plan->strategy->direct == NULL) {
            SW_TRY(controller->direct(controller->context, match, squad));
            start = charge_planner(squad, start);
        }
    }
    return SW_OK;
}

static void run_strategies(sw_match *match) {
    double start = 0;
    SW_EACH_SQUAD(match, squad) {
        if (squad->state->alive > 0 && squad->plan->strategy->direct != NULL && !match->stopped) {
            start = start == 0 ? sw_clock_seconds() : start;
            squad->plan->strategy->direct(match, squad);
            start = charge_planner(squad, start);
        }
    }
}

typedef void (*phase)(sw_match *match);

/* clang-format off */
/* A tick acts, and then takes in the world as it stands, for the next tick and for the results. */
static const phase ACT[] = {
    sw_deliver_messages, sw_choose_targets, run_strategies, sw_apply_tactics, sw_steer, /* decide */
    sw_attack, sw_fly_shots, sw_land_damage,                                            /* fight */
    sw_move, sw_enter,
    NULL,
};
static const phase OBSERVE[] = {
    sw_update_knowledge, sw_look, sw_sense, sw_measure_encirclement, sw_judge, sw_record_frame,
    NULL,
};
/* clang-format on */

static sw_status run(sw_match *match, const phase *phases) {
    match->torn = true;
    for (; *phases != NULL && !match->stopped; phases++) {
        (*phases)(match);
    }
    match->torn = match->stopped;
    return match->stopped ? SW_INTERRUPTED : SW_OK;
}

static sw_status tick(sw_match *match) {
    match->now->tick++;
    match->tick_deadline = 0;
    SW_TRY(run(match, ACT));
    return run(match, OBSERVE);
}

sw_status sw_match_begin(sw_match *match, uint64_t seed) {
    match->interrupt = (sw_interrupt){tick_must_stop, match};
    *match->now = (sw_progress){.outcome = SW_PLAYING, .winner = SW_NOBODY, .reason = SW_NO_REASON};
    SW_TRY(sw_record_reserve(match));
    sw_spawn(match, seed);
    return run(match, OBSERVE);
}

sw_status sw_match_step(sw_match *match, int64_t ticks, const sw_controller *controller,
                        const sw_interrupt *interrupt) {
    match->caller_interrupt = interrupt;
    for (; ticks > 0 && match->now->outcome == SW_PLAYING; ticks--) {
        /* Whatever may fail in the ordinary way does so here, before anything has changed. */
        if (sw_interrupted(interrupt)) {
            return SW_INTERRUPTED;
        }
        SW_TRY(sw_record_reserve(match));
        if (controller != NULL) {
            SW_TRY(ask_controller(match, controller));
        }
        SW_TRY(tick(match));
    }
    return SW_OK;
}
