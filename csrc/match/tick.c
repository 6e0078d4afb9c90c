/* The tick. */
#include "match/match.h"

#include "base/clock.h"
#include "match/messages.h"
#include "match/metrics.h"
#include "match/phases.h"
#include "match/recording.h"
#include "match/strategy.h"
#include "match/tick.h"

/* An interrupt waits this long for the tick to end, so that it seldom tears one. */
#define GRACE_SECONDS 0.25

static bool tick_must_stop(void *context) {
    sw_match *match = context;
    double now = sw_clock_seconds();
    if (match->tick_deadline == 0) {
        match->tick_deadline = now + GRACE_SECONDS;
    }
    return now > match->tick_deadline && sw_interrupted(match->caller_interrupt);
}

/* Runs the strategies that a controller plays or, without one, those that are built in. */
static sw_status plan(sw_match *match, const sw_controller *controller) {
    double start = sw_clock_seconds();
    SW_EACH_SQUAD(match, squad) {
        const sw_strategy *strategy = squad->plan->strategy;
        if (squad->state->alive == 0 || (strategy->direct == NULL) != (controller != NULL)) {
            continue;
        }
        SW_TRY(controller != NULL ? controller->direct(controller->context, match, squad)
                                  : strategy->direct(match, squad));
        double end = sw_clock_seconds();
        squad->state->tally.planner_seconds += end - start;
        start = end;
    }
    return SW_OK;
}

static void judge(sw_match *match) {
    sw_progress *now = match->now;
    int32_t team = SW_NOBODY;
    /* A scenario of one team has nobody to beat, and runs to its limit. */
    bool contested = match->scenario->team_count == 1;
    SW_EACH_SQUAD(match, squad) {
        if (squad->state->alive > 0) {
            contested |= team != SW_NOBODY && team != squad->plan->team;
            team = squad->plan->team;
        }
    }
    if (!contested) {
        now->outcome = team == SW_NOBODY ? SW_DRAW : SW_WIN;
        now->winner = team;
    } else if (now->tick >= match->scenario->tick_limit) {
        now->outcome = SW_TIMEOUT;
    }
}

/* Takes in the world as it now stands, for the next tick and for the results. */
static sw_status observe(sw_match *match) {
    SW_TRY(sw_sense(match));
    SW_TRY(sw_measure_encirclement(match));
    judge(match);
    sw_record_frame(match);
    return SW_OK;
}

static sw_status tick(sw_match *match) {
    match->now->tick++;

    /* Decide. */
    sw_deliver_messages(match);
    SW_TRY(sw_choose_targets(match));
    SW_TRY(plan(match, NULL));
    SW_TRY(sw_apply_tactics(match));
    SW_TRY(sw_steer(match));

    /* Fight. */
    SW_TRY(sw_attack(match));
    SW_TRY(sw_fly_shots(match));
    sw_land_damage(match);

    SW_TRY(sw_move(match));
    return observe(match);
}

sw_status sw_match_begin(sw_match *match, uint64_t seed) {
    match->interrupt = (sw_interrupt){tick_must_stop, match};
    *match->now = (sw_progress){.outcome = SW_PLAYING, .winner = SW_NOBODY};
    SW_TRY(sw_record_reserve(match));
    sw_spawn(match, seed);
    return observe(match);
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
            SW_TRY(plan(match, controller));
        }
        match->tick_deadline = 0;
        match->torn = true;
        SW_TRY(tick(match));
        match->torn = false;
    }
    return SW_OK;
}
