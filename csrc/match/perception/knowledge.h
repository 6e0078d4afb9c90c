/* What a team knows of the other agents. Strategies, tactics and observations learn of enemies and goals
 * here, and nowhere else. Only what is physical, such as the flight of a shot, reads match->world.
 *
 * Under fog a team knows its own agents, the enemies that it sees, and the others as it last saw them. A
 * group's `ids` are all of those, and its `index` holds only the ones now seen. An agent's `nearest`,
 * `touching` and `target` are always seen. Every team knows the scenario, and who has died,
 * except among the neutrals. */
#pragma once

#include "match/world/state.h"

/* Points on the map. They last until the next call for the same match. */
typedef struct sw_places {
    int32_t count; /* at most match->place_capacity, which may be more than there are agents */
    const sw_vec *positions;
    const int32_t *cells; /* floor of the squad's ground: for an agent in a jump, where it will land */
} sw_places;

static inline sw_group sw_group_of(const sw_squad *squad) {
    return (sw_group){
        squad,         squad->unit, squad->plan->team, squad->state->alive, sw_is_neutral(squad),
        squad->living, squad->index};
}

/* Lists every squad's living agents, and indexes them by place. */
void sw_update_knowledge(sw_match *match);

/* Where the squad's team last saw the enemies that it has seen within so many seconds, in the order of their
 * ids. Without fog, where they all are. */
#define SW_FEARED_FOR 5.0F
sw_places sw_threats_to(const sw_squad *squad);

/* The seconds since the squad's team saw an agent that it knows of. 0 while it does, and without fog. */
static inline float sw_age_of(const sw_squad *squad, int32_t id) {
    const sw_knowledge *known = squad->known;
    return known->seen_at == NULL ? 0 : (float)(known->tick - known->seen_at[id]) / SW_TICKS_PER_SECOND;
}

/* Whether a shot is an enemy's and, under fog, the squad's team sees it. */
bool sw_knows_enemy_shot(const sw_squad *squad, const sw_shot *shot);

/* Whether the squad may be ordered to attack this: SW_NOBODY, or an enemy or neutral that it knows of or that
 * has died.
 */
bool sw_may_attack(const sw_squad *squad, int64_t id);

typedef enum sw_goal_kind {
    SW_GOAL_ENEMIES,  /* in the order of their ids; there may be none */
    SW_GOAL_ALLIES,   /* the squad to stay with */
    SW_GOAL_NEUTRALS, /* a neutral squad, however long ago it was seen */
    SW_GOAL_ZONE,     /* each of its cells */
    SW_GOAL_SEARCH,   /* under fog, where the enemies that it has lost most likely are */
} sw_goal_kind;

/* Where the squad should head for, and what those places are. The kind may change from tick to tick, and
 * asking for it leaves earlier places as they are.
 *
 * With no `goal` in the scenario, or while that squad is not on the map, they are every enemy. Under fog an
 * enemy is a goal until a second after it was seen, and with none left the squad searches. Armed hunters
 * whose goal is a zone to hold go for the enemies in it, while there are any, and search the parts of
 * it that they cannot see. */
sw_places sw_goals_of(const sw_squad *squad);
sw_goal_kind sw_goal_kind_of(const sw_squad *squad);

/* Whether the scenario gives the squad a zone, or a squad that is on the map, as its goal. An evader heads
 * for nothing otherwise. */
bool sw_has_destination(const sw_squad *squad);

/* The field of route costs to sw_goals_of, or NULL unless sw_has_destination. */
sw_search *sw_distances_to_destination(sw_squad *squad);

/* The cell that one agent should head for, or 0 if no route leads to any goal. */
int32_t sw_goal_cell_for(sw_squad *squad, int32_t id);

/* Whether the squad's leader has reached the zone that is its goal. The others then come in by themselves. */
bool sw_leader_has_arrived(const sw_squad *squad);

/* Whether the team sees an enemy this near a position, walls or no walls. */
bool sw_has_enemy_within(const sw_squad *squad, sw_vec position, float range);

/* The full speed of the fastest known enemy, or 0. */
float sw_fastest_enemy(const sw_squad *squad);

/* Where to aim at `target` with something that moves at `speed`, given the unit's pursuit. */
sw_vec sw_predict(const sw_squad *squad, int32_t id, int32_t target, float speed);
