/* The steps of making a match that a fork takes by itself, since its squads change strategies. */
#pragma once

#include "match/match.h"
#include "match/world/arena.h"

/* A match whose arena is zeros. With a parent it is a fork, whose squads have nothing for their strategies.
 * Destroy it also after a failure. */
sw_status sw_match_allocate(const sw_scenario *scenario, const sw_match *parent,
                            const sw_interrupt *interrupt, sw_match **match);

/* These three make a squad ready for a plan: what that switches on, the state of its strategy, and its
 * scratch. */
void sw_describe_squad(sw_squad *squad, const sw_squad_plan *plan);
void sw_lay_out_strategy(sw_squad *squad, sw_arena *from);
sw_status sw_equip_strategy(sw_squad *squad);
