/* How a match ends: the last team standing, vital squads, zones and the time limit. */
#pragma once

#include "match/world/state.h"

bool sw_zone_has(const sw_zone *zone, int32_t cell);

/* Whether an agent of the squad, on that cell, is in the zone. A large one is if its square covers a cell of
 * it. */
bool sw_is_in_zone(const sw_squad *squad, int32_t cell, const sw_zone *zone);

static inline sw_score *sw_score_of(const sw_match *match, int32_t zone, int32_t team) {
    return &match->scores[(size_t)zone * match->scenario->team_count + team];
}

/* Phases. The first counts the agents that reach a zone, and the second ends the match if it is decided. */
void sw_count_arrivals(sw_match *match);
void sw_judge(sw_match *match);

/* How far a team has come towards winning by objectives. It is the sum of a share from 0 to 1 for each way:
 * its best zone, the life taken from the enemies' weakest vital squad, and the time that has passed if it is
 * the timeout winner. Its score under rules is added. 0 in a scenario without objectives. It reads the world
 * itself, and so suits a reward but not an observation. */
double sw_objective_progress(const sw_match *match, int32_t team);

/* 1 if the squad's team has won, -1 if it has lost, and otherwise 0. */
int32_t sw_verdict_for(const sw_squad *squad);
