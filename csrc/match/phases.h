/* The phases of a tick, each in the file of its name. Until sw_land_damage they all see the same snapshot. */
#pragma once

#include "match/world/state.h"

/* senses.c: finds each agent's nearest and touching enemy. */
void sw_sense(sw_match *match);

/* targets.c: whom to attack, and with what. */
void sw_choose_targets(sw_match *match);
void sw_note_grudge(sw_match *match, const sw_hit *hit);

/* tactics.c: charging, standing off, courage and flight override the strategy's goal. */
void sw_apply_tactics(sw_match *match);

/* steer.c: blends goal, flocking, wander and following into a heading. */
void sw_steer(sw_match *match);

/* following.c: adds the pulls of leader and formation to the steering. */
void sw_follow_leader(sw_match *match, sw_squad *squad);
/* Call it at the start and after losses: it fills the leader's post and closes the ranks. */
void sw_regroup(sw_match *match, sw_squad *squad);

/* dodge.c: adds a step aside from each shot that would hit. */
void sw_dodge(sw_match *match, const sw_squad *squad);

/* attacks.c: strikes, and shots fired. */
void sw_attack(sw_match *match);

/* shots.c */
void sw_fire(sw_match *match, const sw_squad *squad, int32_t shooter, int32_t target);
void sw_fly_shots(sw_match *match);

/* damage.c */
void sw_queue_hit(sw_match *match, int32_t attacker, int32_t victim, float damage);
void sw_land_damage(sw_match *match);

/* movement.c */
void sw_move(sw_match *match);
/* Has a charge end at the enemy, if a whole stride could carry the agent past. */
void sw_limit_charge(sw_match *match, const sw_squad *squad, int32_t id, int32_t enemy);

/* spawn.c: every agent gets its place at the start, and a squad appears there when its time has come. */
void sw_spawn(sw_match *match, uint64_t seed);
void sw_enter(sw_match *match);
