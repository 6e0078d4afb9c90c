/* The phases of a tick that have no header of their own, by file. Until sw_land_damage they all see the same
 * snapshot. */
#pragma once

#include "match/world/state.h"

/* tick.c: brings a match whose arena is zeros to tick 0. */
sw_status sw_begin(sw_match *match, uint64_t seed);
/* Behind match->interrupt. Outside the phases it never stops anything, so the loops of state.h are safe
 * there. */
bool sw_phases_must_stop(void *context);
/* Begins a tick of a fork, and stops once the agents have their orders and headings. */
sw_status sw_decide(sw_match *match, const sw_interrupt *interrupt);

/* world/spawn.c: every agent is made ready at the start, and a squad appears when its time has come. */
void sw_prepare_squad(sw_squad *squad);
/* Starts another life of an agent, where it has been put. List the living afterwards. */
void sw_revive(sw_squad *squad, int32_t id);
void sw_list_living(sw_squad *squad);
/* Starts its random streams from the seed of the match. */
void sw_seed_squad(sw_squad *squad);
/* Gives a squad that has a leader its ranks, and its first leader. */
void sw_form_ranks(sw_squad *squad);
void sw_enter(sw_match *match);

/* perception/senses.c: finds each agent's nearest and touching enemy. */
void sw_sense(sw_match *match);

/* behaviour/targets.c: whom to attack, and with what. */
void sw_choose_targets(sw_match *match);
/* The aims that controllers have given take the place of those choices. */
void sw_take_aim(sw_match *match);
void sw_note_grudge(sw_match *match, const sw_hit *hit);

/* behaviour/tactics.c: charging, standing off, courage and flight may take the place of an order. */
void sw_apply_tactics(sw_match *match);
/* How far off they need to know of the nearest enemy. */
float sw_awareness_for_tactics(const sw_squad *squad);

/* behaviour/steering.c: blends intent, flocking, wander, following and dodging into a heading. */
void sw_steer(sw_match *match);

/* behaviour/following.c: adds the pulls of leader and formation to the steering. Returns the share of its
 * speed at which the leader should go. */
float sw_follow_leader(sw_match *match, sw_squad *squad);
/* Call it at the start and after losses: it fills the leader's post and closes the ranks. */
void sw_regroup(sw_match *match, sw_squad *squad);

/* behaviour/dodging.c: adds a step aside from each shot that would hit. */
void sw_dodge(sw_match *match, const sw_squad *squad);

/* physics/attacks.c: strikes, and shots fired. */
void sw_attack(sw_match *match);

/* physics/shots.c */
void sw_fire(sw_match *match, const sw_squad *squad, int32_t shooter, int32_t target);
void sw_fly_shots(sw_match *match);

/* physics/damage.c */
void sw_queue_hit(sw_match *match, int32_t attacker, int32_t victim, float damage);
void sw_land_damage(sw_match *match);
/* The events and metrics of a hit and of a kill. The attacker may be SW_NOBODY. */
void sw_credit_hit(sw_match *match, const sw_hit *hit, double dealt);
void sw_note_kill(sw_match *match, int32_t attacker, int32_t victim);

/* physics/movement.c: finds where the substep that is starting ends, and moves the squads whose steps end
 * there. */
void sw_time_substep(sw_match *match, int32_t start);
void sw_move(sw_match *match);

/* The most that a body moves in a step. No step can pass a cell, or another body. */
static inline float sw_longest_step(const sw_unit *unit) {
    return sw_min(unit->radius, 0.5F);
}

/* Whether it stands to fire. Shots are fired in the last substep, so a pause ends in one too. */
static inline bool sw_is_pausing(const sw_match *match, int32_t id) {
    return match->now->tick - !match->substep.last < match->agents.moves_at[id];
}

/* How much of the tick the squad's present step covers. */
static inline float sw_share_of_tick(const sw_squad *squad) {
    return (float)(squad->step.end - squad->step.start) / SW_TICK_PARTS;
}

/* Whether one of the squad's steps starts in this substep. It then decides how to take it. */
static inline bool sw_starts_step(const sw_squad *squad) {
    return squad->step.start == squad->match->substep.start && squad->state->alive > 0;
}
