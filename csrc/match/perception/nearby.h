/* With many squads, most pairs of them are far apart. This finds the few that are not, so that a tick does
 * not grow with the square of their number. */
#pragma once

#include "match/world/state.h"

/* With no more squads than this, it is quicker to try them all, and match->nearby is NULL. */
#define SW_FEW_SQUADS 32

sw_status sw_nearby_create(sw_match *match);

/* Indexes everyone in match->world. */
void sw_nearby_update(sw_match *match);

const sw_knowledge *sw_nearby_search(const sw_knowledge *known, const sw_squad *squad, float range);

/* The agents that are near a point, or with `is_wide` all that might see it. They last until the next call.
 */
int32_t sw_nearby_onlookers(const sw_match *match, sw_vec point, bool is_wide, const int32_t **ids);

/* `known` without some of the groups that have no agent in sight within `range` of the squad's, and in the
 * same order. It lasts until the next call. */
static inline const sw_knowledge *sw_near(const sw_knowledge *known, const sw_squad *squad, float range) {
    return squad->match->nearby != NULL ? sw_nearby_search(known, squad, range) : known;
}

/* The radius of the largest body, for a match that has many squads. Otherwise 0. */
float sw_nearby_largest_radius(const sw_match *match);
