#include "match/perception/knowledge.h"

#include "match/control/strategy.h"
#include "match/navigation/distances.h"
#include "match/perception/fog.h"
#include "match/perception/nearby.h"
#include "match/rules/objectives.h"
#include "steering/forces.h"

/* For how many seconds an enemy that is out of sight is still chased. */
#define CHASED_FOR 1.0F

/* Which of the known agents are meant. */
typedef struct filter {
    const sw_squad *squad; /* the one, or NULL for every enemy */
    float max_age;         /* which does not bind those that cannot move */
    const sw_zone *zone;   /* in which they stand, or NULL for anywhere */
} filter;

void sw_update_knowledge(sw_match *match) {
    sw_knowledge *world = &match->world;
    world->end = world->groups;
    SW_EACH_SQUAD(match, squad) {
        int32_t alive = squad->state->alive;
        sw_neighbors_build(squad->index, &world->motion, squad->living, alive);
        if (alive > 0) {
            *world->end++ = sw_group_of(squad);
        }
    }
    if (match->nearby != NULL) {
        sw_nearby_update(match);
    }
}

static bool admits_group(const filter *wanted, const sw_squad *squad, const sw_group *group) {
    return wanted->squad == NULL ? sw_is_enemy(squad, group) : group->squad == wanted->squad;
}

static inline bool admits_agent(const filter *wanted, const sw_squad *squad, const sw_unit *unit,
                                int32_t id) {
    return (sw_age_of(squad, id) <= wanted->max_age || unit->speed == 0) &&
           (wanted->zone == NULL ||
            sw_is_in_zone(sw_squad_of(squad->match, id), squad->known->cell[id], wanted->zone));
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `id` is a name to declare */
#define EACH_ADMITTED(wanted, squad, id)                                                                     \
    for (const sw_group *group = (squad)->known->groups; group < (squad)->known->end; group++)               \
        if (admits_group(wanted, squad, group))                                                              \
            for (int32_t i = 0, id = 0; i < group->count && (id = group->ids[i], true); i++)                 \
                if (admits_agent(wanted, squad, group->unit, id))
/* NOLINTEND(bugprone-macro-parentheses) */

static inline sw_places places_of_agents(const sw_squad *squad, const filter *wanted) {
    const sw_match *match = squad->match;
    int32_t count = 0;
    EACH_ADMITTED(wanted, squad, id) {
        match->place_positions[count] = sw_known_position(squad, id);
        match->place_cells[count++] = squad->known->cell[id];
    }
    return (sw_places){count, match->place_positions, match->place_cells};
}

static sw_places places_of_cells(const sw_match *match, const int32_t *cells, int32_t count) {
    int32_t open = 0; /* rules may have shut some */
    for (int32_t i = 0; i < count; i++) {
        match->place_positions[open] = sw_cell_centre(match->grid, cells[i]);
        match->place_cells[open] = cells[i];
        open += sw_is_passable(match->grid, match->place_cells[open]);
    }
    return (sw_places){open, match->place_positions, match->place_cells};
}

/* The places as cells of a large body's ground, without those that it has no cell for. */
static sw_places on_ground(const sw_squad *squad, sw_places places, bool only_covered) {
    const sw_match *match = squad->match;
    int32_t count = 0;
    for (int32_t i = 0; i < places.count; i++) {
        int32_t cell = sw_ground_cell(&squad->ground, places.cells[i]);
        if (only_covered ? sw_can_cover(&squad->ground, places.cells[i]) : cell != 0) {
            match->place_positions[count] = places.positions[i];
            match->place_cells[count++] = cell;
        }
    }
    return (sw_places){count, match->place_positions, match->place_cells};
}

static bool knows_any(const sw_squad *squad, const filter *wanted) {
    EACH_ADMITTED(wanted, squad, id) {
        return true;
    }
    return false;
}

sw_places sw_threats_to(const sw_squad *squad) {
    sw_places threats = places_of_agents(squad, &(filter){.max_age = SW_FEARED_FOR});
    return sw_is_large(squad) ? on_ground(squad, threats, false) : threats;
}

bool sw_knows_enemy_shot(const sw_squad *squad, const sw_shot *shot) {
    const sw_match *match = squad->match;
    int32_t team = squad->plan->team;
    return sw_squad_of(match, shot->shooter)->plan->team != team &&
           (match->fog == NULL || sw_team_sees(match, team, shot->position, NULL));
}

bool sw_may_attack(const sw_squad *squad, int64_t id) {
    const sw_match *match = squad->match;
    if (id < 0 || id >= match->agent_count) {
        return id == SW_NOBODY;
    }
    const sw_squad *other = sw_squad_of(match, (int32_t)id);
    const int32_t *seen_at = squad->known->seen_at;
    return other->plan->team != squad->plan->team && sw_ticks_played(match) >= other->plan->enter &&
           (seen_at == NULL || seen_at[id] != SW_NEVER ||
            (!sw_is_neutral(other) && !sw_is_alive(match, (int32_t)id)));
}

bool sw_has_destination(const sw_squad *squad) {
    const sw_squad *goal = sw_goal_squad(squad);
    if (goal != NULL && sw_is_neutral(goal) && squad->known->seen_at != NULL) {
        bool may_be_there = false;
        for (int32_t id = goal->first; id < goal->first + goal->plan->count; id++) {
            may_be_there |= squad->known->seen_at[id] == SW_NEVER || squad->known->health[id] > 0;
        }
        return may_be_there && squad->match->now->tick >= goal->plan->enter;
    }
    return goal == NULL ? squad->plan->goal_zone != NULL : goal->state->alive + goal->state->unknown > 0;
}

typedef struct goals {
    sw_goal_kind kind;
    filter agents;        /* if they are enemies or allies */
    const int32_t *cells; /* otherwise these; or, if this is NULL, the one `cell` */
    int32_t count, cell;
} goals;

/* Nobody holds a zone that has an enemy in it, and under fog one may stand in any corner. */
static goals goals_in_zone(const sw_squad *squad, const sw_zone *zone) {
    const sw_match *match = squad->match;
    goals whole = {.kind = SW_GOAL_ZONE, .cells = zone->cells, .count = zone->cell_count};
    if (zone->hold == 0 || !sw_is_armed(squad->unit) || !sw_hunts(squad) || squad->state->alive == 0) {
        return whole;
    }
    goals intruders = {.kind = SW_GOAL_ENEMIES, .agents = {.max_age = CHASED_FOR, .zone = zone}};
    if (knows_any(squad, &intruders.agents)) {
        return intruders;
    }
    if (match->fog == NULL) {
        return whole;
    }
    int32_t corner =
        sw_occupancy_likeliest(match->fog->teams[squad->plan->team].occupancy, zone->cells, zone->cell_count,
                               match->grid->region[match->agents.cell[squad->living[0]]]);
    return corner == 0 ? whole : (goals){.kind = SW_GOAL_SEARCH, .cell = corner};
}

static inline goals choose_goals(const sw_squad *squad) {
    const sw_squad_plan *plan = squad->plan;
    if (plan->goal_zone != NULL) {
        return goals_in_zone(squad, plan->goal_zone);
    }
    goals known = {.kind = SW_GOAL_ENEMIES, .agents = {.max_age = CHASED_FOR}};
    if (plan->goal_squad != SW_NOBODY && sw_has_destination(squad)) {
        known.agents.squad = sw_goal_squad(squad);
        bool is_neutral = sw_is_neutral(known.agents.squad);
        known.kind = is_neutral                                     ? SW_GOAL_NEUTRALS
                     : known.agents.squad->plan->team == plan->team ? SW_GOAL_ALLIES
                                                                    : SW_GOAL_ENEMIES;
        known.agents.max_age = is_neutral ? INFINITY : CHASED_FOR;
    }
    const sw_searching *searching =
        squad->match->fog == NULL ? NULL : squad->match->fog->teams[plan->team].searching;
    if (searching == NULL || searching->count == 0 || knows_any(squad, &known.agents)) {
        return known;
    }
    return (goals){.kind = SW_GOAL_SEARCH, .cells = searching->places, .count = searching->count};
}

sw_goal_kind sw_goal_kind_of(const sw_squad *squad) {
    return choose_goals(squad).kind;
}

static sw_places goals_on_map(const sw_squad *squad) {
    goals chosen = choose_goals(squad);
    if (chosen.kind <= SW_GOAL_NEUTRALS) {
        return places_of_agents(squad, &chosen.agents);
    }
    if (chosen.cells != NULL) {
        return places_of_cells(squad->match, chosen.cells, chosen.count);
    }
    squad->match->place_cells[0] = chosen.cell;
    return places_of_cells(squad->match, squad->match->place_cells, 1);
}

/* A large body waits at a narrow door only if it can get at no goal. */
sw_places sw_goals_of(const sw_squad *squad) {
    sw_places all = goals_on_map(squad);
    if (!sw_is_large(squad)) {
        return all;
    }
    sw_places covered = on_ground(squad, all, true);
    return covered.count > 0 ? covered : on_ground(squad, all, false);
}

sw_search *sw_distances_to_destination(sw_squad *squad) {
    return sw_has_destination(squad) ? sw_distances_to(squad, sw_goals_of(squad)) : NULL;
}

bool sw_leader_has_arrived(const sw_squad *squad) {
    const sw_zone *zone = squad->plan->goal_zone;
    return zone != NULL && squad->match->agents.reached[squad->state->leader] &&
           sw_goal_kind_of(squad) == SW_GOAL_ZONE;
}

static bool can_get_at(const sw_squad *squad, int32_t id, int32_t cell) {
    const sw_ground *ground = &squad->ground;
    const int32_t *regions = ground->grid->region;
    return regions[sw_ground_cell(ground, cell)] == regions[squad->match->agents.cell[id]] &&
           sw_can_cover(ground, cell);
}

static bool is_quarry(const sw_squad *squad, const filter *wanted, int32_t id, int32_t enemy) {
    const sw_squad *theirs = sw_squad_of(squad->match, enemy);
    return can_get_at(squad, id, squad->known->cell[enemy]) &&
           (wanted->squad == NULL || wanted->squad == theirs) &&
           admits_agent(wanted, squad, theirs->unit, enemy);
}

static int32_t nearest_quarry(const sw_squad *squad, const filter *wanted, int32_t id) {
    sw_vec position = sw_position(squad->match, id);
    int32_t best = SW_NOBODY;
    float squared = INFINITY;
    SW_EACH_ENEMY(squad->known, squad, group) {
        int32_t nearer = sw_neighbors_nearest(group->index, position.x, position.y, &squared);
        best = nearer == SW_NOBODY ? best : nearer;
    }
    if (best != SW_NOBODY && is_quarry(squad, wanted, id, best)) {
        return best;
    }
    best = SW_NOBODY;
    float least = INFINITY;
    EACH_ADMITTED(wanted, squad, enemy) {
        float gap = sw_length(sw_subtract(position, sw_known_position(squad, enemy)));
        if (gap < least && is_quarry(squad, wanted, id, enemy)) {
            best = enemy;
            least = gap;
        }
    }
    return best;
}

/* By route, since an agent that made for the nearest in a straight line could swing between two for ever. */
static int32_t nearest_goal_cell(sw_squad *squad, int32_t cell) {
    sw_search *field = sw_distances_to(squad, sw_goals_of(squad));
    if (sw_distance_at(field, cell, INFINITY) == INFINITY) {
        return 0;
    }
    for (int32_t next; (next = sw_next_cell(squad, field, cell)) != 0;) {
        cell = next;
    }
    return cell;
}

int32_t sw_goal_cell_for(sw_squad *squad, int32_t id) {
    const sw_grid *grid = squad->match->grid;
    goals chosen = choose_goals(squad);
    if (chosen.kind != SW_GOAL_ENEMIES) {
        return nearest_goal_cell(squad, squad->match->agents.cell[id]);
    }
    int32_t enemy = squad->match->agents.target[id];
    if (enemy == SW_NOBODY || sw_is_neutral(sw_squad_of(squad->match, enemy)) ||
        !is_quarry(squad, &chosen.agents, id, enemy)) {
        enemy = nearest_quarry(squad, &chosen.agents, id);
    }
    if (enemy == SW_NOBODY) {
        return sw_is_large(squad) ? nearest_goal_cell(squad, squad->match->agents.cell[id]) : 0;
    }
    if (squad->unit->pursuit > 0) {
        sw_vec aim = sw_predict(squad, id, enemy, squad->unit->speed);
        if (sw_can_walk(grid, sw_known_position(squad, enemy), aim) &&
            can_get_at(squad, id, sw_cell_at(grid, aim))) {
            return sw_ground_cell(&squad->ground, sw_cell_at(grid, aim));
        }
    }
    return sw_known_cell(squad, enemy);
}

bool sw_has_enemy_within(const sw_squad *squad, sw_vec position, float range) {
    float squared = range * range;
    SW_EACH_ENEMY(squad->known, squad, group) {
        if (sw_neighbors_nearest(group->index, position.x, position.y, &squared) != SW_NOBODY) {
            return true;
        }
    }
    return false;
}

float sw_fastest_enemy(const sw_squad *squad) {
    float fastest = 0;
    SW_EACH_ENEMY(squad->known, squad, group) {
        fastest = sw_max(fastest, group->unit->speed);
    }
    return fastest;
}

sw_vec sw_predict(const sw_squad *squad, int32_t id, int32_t target, float speed) {
    const sw_unit *unit = squad->unit;
    sw_vec position = sw_known_position(squad, target), velocity = sw_known_velocity(squad, target);
    if (unit->pursuit == 0) {
        return position;
    }
    sw_vec from = sw_position(squad->match, id);
    float time = sw_intercept_time(from, speed, position, velocity, unit->pursuit_horizon);
    return sw_add_scaled(position, velocity, unit->pursuit * time);
}
