/* The tick. */
#include "match/match.h"

#include "base/clock.h"
#include "match/behaviour/messages.h"
#include "match/perception/fog.h"
#include "match/perception/knowledge.h"
#include "match/phases.h"
#include "match/physics/bodies.h"
#include "match/record/metrics.h"
#include "match/record/recording.h"
#include "match/rules/layers.h"
#include "match/rules/objectives.h"
#include "match/rules/world.h"

/* An interrupt waits this long for the tick to end, so that it seldom leaves one unfinished. */
#define GRACE_SECONDS 0.25

typedef struct phase {
    void (*run)(sw_match *match);
    enum { FIRST, EACH, LAST } substeps;
} phase;

/* clang-format off */
static const phase DECIDE[] = {
    {sw_deliver_messages, FIRST},
    {sw_choose_targets, EACH},
    {sw_run_strategies, EACH},
    {sw_take_aim, EACH},
    {sw_apply_tactics, EACH},
    {sw_steer, EACH},
    {0},
};
/* Fight, and move. Nobody dies before the last substep, so no controller sees a match that is decided. */
static const phase ACT[] = {
    {sw_attack, LAST},
    {sw_fly_shots, LAST},
    {sw_land_damage, LAST},
    {sw_move, EACH},
    {0},
};
/* Takes in the world as it stands, for what comes next and for the results. */
static const phase OBSERVE[] = {
    {sw_enter, LAST},
    {sw_spread_layers, LAST},
    {sw_update_knowledge, EACH},
    {sw_look, EACH},
    {sw_sense, EACH},
    {sw_count_arrivals, EACH},
    {sw_measure_encirclement, LAST},
    {sw_judge, LAST},
    {sw_record_frame, LAST},
    {sw_record_layers, LAST},
    {0},
};
/* clang-format on */

bool sw_phases_must_stop(void *context) {
    sw_match *match = context;
    if (match->in_phases && !match->stopped) {
        double now = sw_clock_seconds();
        if (match->tick_deadline == 0) {
            match->tick_deadline = now + GRACE_SECONDS;
        }
        match->stopped = now > match->tick_deadline && sw_interrupted(match->caller_interrupt);
    }
    return match->stopped;
}

static sw_status run(sw_match *match, const phase *next) {
    const bool is_due[] = {[FIRST] = match->substep.first, [EACH] = true, [LAST] = match->substep.last};
    match->in_phases = true;
    for (; next->run != NULL && !match->stopped; next++) {
        if (is_due[next->substeps]) {
            next->run(match);
        }
    }
    bool stopped = match->stopped || (!match->substep.last && sw_phases_must_stop(match));
    match->in_phases = false;
    return stopped ? SW_INTERRUPTED : SW_OK;
}

/* Plays a tick, or what is left of one in which the controller failed. */
static sw_status tick(sw_match *match, const sw_controller *controller) {
    match->tick_deadline = 0;
    if (!match->mid_tick) {
        SW_TRY(sw_record_reserve(match));
        sw_time_substep(match, 0);
    }
    for (;; sw_time_substep(match, match->substep.end)) {
        if (!match->awaits_rules) {
            /* The caller's controller may fail, so it goes before anything has changed. */
            SW_TRY(controller == NULL ? SW_OK : sw_ask_controller(match, controller));
            match->now->tick += match->substep.first;
            match->mid_tick = true;
            SW_TRY(run(match, DECIDE));
            SW_TRY(run(match, ACT));
        }
        /* So may the user's rules, which then change nothing. */
        match->awaits_rules = sw_has_rules(match) && match->substep.last;
        SW_TRY(match->awaits_rules ? sw_apply_rules(match, controller) : SW_OK);
        match->awaits_rules = false;
        SW_TRY(run(match, OBSERVE));
        if (match->substep.last) {
            match->mid_tick = false;
            return SW_OK;
        }
    }
}

sw_status sw_begin(sw_match *match, uint64_t seed) {
    uint64_t revision = match->scenario->revision;
    *match->now = (sw_progress){.outcome = SW_PLAYING,
                                .winner = SW_NOBODY,
                                .reason = SW_NO_REASON,
                                .seed = sw_hash_word(seed, revision),
                                .tie_seed = sw_hash_word(seed, revision),
                                .revision = revision};
    match->tick_deadline = -INFINITY; /* there is no tick to spoil yet, so an interrupt need not wait */
    match->substep = (sw_substep){.first = true, .last = true};
    SW_TRY(sw_record_reserve(match));
    SW_EACH_SQUAD(match, squad) {
        sw_prepare_squad(squad);
    }
    sw_take_speeds(match);
    return run(match, OBSERVE);
}

sw_status sw_decide(sw_match *match, const sw_interrupt *interrupt) {
    match->caller_interrupt = interrupt;
    match->tick_deadline = 0;
    sw_time_substep(match, 0);
    match->now->tick++;
    match->mid_tick = true;
    return run(match, DECIDE);
}

sw_status sw_match_step(sw_match *match, int64_t ticks, const sw_controller *controller,
                        const sw_interrupt *interrupt) {
    SW_TRY(controller == NULL && sw_has_rules(match) ? SW_INVALID : SW_OK);
    match->caller_interrupt = interrupt;
    for (; ticks > 0 && match->now->outcome == SW_PLAYING; ticks--) {
        SW_TRY(sw_interrupted(interrupt) ? SW_INTERRUPTED : tick(match, controller));
    }
    return SW_OK;
}
