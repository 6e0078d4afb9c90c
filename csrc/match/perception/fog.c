#include "match/perception/fog.h"

#include "base/memory.h"
#include "match/perception/knowledge.h"
#include "match/perception/nearby.h"
#include "match/physics/bodies.h"
#include "match/record/recording.h"
#include "match/world/resources.h"
#include "match/world/terrain.h"

#include <string.h>

static sw_status renew_occupancy(void *field) {
    sw_occupancy_take_terrain(field);
    return SW_OK;
}

static sw_status create_team_fog(sw_match *match, sw_team_fog *fog) {
    fog->known.groups = sw_new_array(match, match->squad_count, sizeof(sw_group));
    fog->squads = sw_new_array(match, (size_t)match->squad_count + 1, sizeof(sw_squad *));
    fog->indexes = sw_new_array(match, match->squad_count, sizeof(sw_neighbors *));
    fog->ids = sw_new_array(match, match->agent_count, sizeof(int32_t));
    SW_TRY(sw_memory_status(match));
    const sw_squad **own = fog->squads;
    bool searches = match->parent != NULL;
    SW_EACH_SQUAD(match, squad) {
        if (squad->plan->team == fog->team) {
            squad->known = &fog->known;
            searches |= sw_would_search(squad);
            *own++ = squad;
            fog->squad_count++;
        } else {
            fog->indexes[sw_index_of(squad)] =
                sw_new_index(match, squad->plan->count, squad->unit->flock_radius);
        }
    }
    if (!searches) {
        return sw_memory_status(match);
    }
    sw_status status = sw_occupancy_create(match->grid, match->caller_interrupt, &fog->occupancy);
    return sw_own_field(match, status, &fog->occupancy, renew_occupancy);
}

sw_status sw_fog_create(sw_match *match) {
    size_t teams = (size_t)sw_side_count(match->scenario), room = (size_t)match->agent_count + 8;
    sw_fog *fog = match->fog = sw_new_array(match, 1, sizeof *fog + teams * sizeof(sw_team_fog));
    SW_TRY(sw_memory_status(match));
    fog->found = sw_new_array(match, room, sizeof(int32_t));
    fog->found_distances = sw_new_array(match, room, sizeof(float));
    fog->leads = sw_own(match, sw_leads_create(match->grid, match->agent_count), sw_free);
    for (int32_t team = 0; team < sw_side_count(match->scenario); team++) {
        fog->teams[team].team = team;
        SW_TRY(sw_interrupted(match->caller_interrupt) ? SW_INTERRUPTED
                                                       : create_team_fog(match, &fog->teams[team]));
    }
    return SW_OK;
}

void sw_fog_lay_out(sw_match *match, sw_arena *from) {
    SW_EACH_TEAM_FOG(match, fog) {
        sw_knowledge *known = &fog->known;
        float **columns[] = {&known->motion.x, &known->motion.y, &known->motion.vx, &known->motion.vy};
        for (size_t i = 0; i < sizeof columns / sizeof *columns; i++) {
            *columns[i] = sw_take(from, match->agent_count, sizeof(float));
        }
        known->health = sw_take(from, match->agent_count, sizeof(double));
        known->mark = sw_take(from, match->agent_count, sizeof(double));
        known->cell = sw_take(from, match->agent_count, sizeof(int32_t));
        known->seen_at = sw_take(from, match->agent_count, sizeof(int32_t));
        fog->searching = sw_take(from, 1, sizeof(sw_searching) + match->agent_count * sizeof(int32_t));
        fog->seen = sw_take(from, fog->occupancy == NULL ? 0 : match->grid->cell_count, sizeof(bool));
    }
}

static bool squad_sees(const sw_squad *squad, sw_vec point, const sw_unit *body) {
    const sw_match *match = squad->match;
    float contact = body == NULL ? 0 : sw_contact_distance(squad, body);
    float range = sw_max(squad->plan->vision, contact), squared = range * range;
    int32_t nearest = sw_neighbors_nearest(squad->index, point.x, point.y, &squared);
    if (nearest == SW_NOBODY) {
        return false;
    }
    /* Small bodies touch round a corner, as in senses.c. */
    if ((contact <= 1 && squared < contact * contact) ||
        sw_can_see(match->grid, sw_position(match, nearest), point)) {
        return true;
    }
    int32_t *found = match->fog->found;
    int32_t count =
        sw_neighbors_within(squad->index, point.x, point.y, range, found, match->fog->found_distances);
    for (int32_t i = 0; i < count; i++) {
        if (found[i] != nearest && sw_can_see(match->grid, sw_position(match, found[i]), point)) {
            return true;
        }
    }
    return false;
}

/* Of many squads, only those with an agent near the point are asked, the nearest first. */
static bool any_near_sees(const sw_match *match, int32_t team, sw_vec point, const sw_unit *body) {
    for (int is_wide = 0; is_wide < 2; is_wide++) {
        const int32_t *ids;
        int32_t count = sw_nearby_onlookers(match, point, is_wide, &ids), asked = SW_NOBODY;
        for (int32_t i = 0; i < count; i++) {
            const sw_squad *squad = sw_squad_of(match, ids[i]);
            if (squad->plan->team == team && squad->first != asked && squad_sees(squad, point, body)) {
                return true;
            }
            asked = squad->plan->team == team ? squad->first : asked;
        }
    }
    return false;
}

bool sw_team_sees(const sw_match *match, int32_t team, sw_vec point, const sw_unit *body) {
    if (match->nearby != NULL && match->fog->teams[team].squad_count > SW_FEW_SQUADS / 4) {
        return any_near_sees(match, team, point, body);
    }
    for (const sw_squad *const *own = match->fog->teams[team].squads; *own != NULL; own++) {
        if (squad_sees(*own, point, body)) {
            return true;
        }
    }
    return false;
}

static void note(const sw_match *match, const sw_knowledge *known, int32_t id) {
    const sw_agents *agents = &match->agents;
    known->motion.x[id] = agents->x[id];
    known->motion.y[id] = agents->y[id];
    known->motion.vx[id] = agents->vx[id];
    known->motion.vy[id] = agents->vy[id];
    known->health[id] = agents->health[id];
    known->mark[id] = agents->mark[id];
    known->cell[id] = agents->cell[id];
    known->seen_at[id] = match->now->tick;
}

sw_status sw_fork_fog(sw_match *fork, const sw_match *from, int32_t team) {
    size_t cells = (size_t)fork->grid->cell_count * sizeof(bool);
    SW_EACH_TEAM_FOG(fork, fog) {
        const sw_team_fog *source = &from->fog->teams[team];
        bool copies = fog->team == team && source->occupancy != NULL;
        if (copies) {
            memcpy(fog->searching, source->searching,
                   sizeof(sw_searching) + source->searching->count * sizeof(int32_t));
            memcpy(fog->seen, source->seen, cells);
        } else {
            *fog->searching = (sw_searching){0};
            memset(fog->seen, 0, cells);
        }
        SW_TRY(copies ? sw_field_assign(fog->occupancy, source->occupancy, fork->caller_interrupt)
                      : sw_field_clear(fog->occupancy, fork->caller_interrupt));
        for (int32_t id = 0; id < fork->agent_count; id++) {
            note(fork, &fog->known, id);
            int32_t age = fog->team == team ? source->known.tick - source->known.seen_at[id] : 0;
            fog->known.seen_at[id] = sw_is_alive(fork, id) ? fork->now->tick - age : SW_NEVER;
        }
    }
    return SW_OK;
}

static void look_at(sw_match *match, sw_team_fog *fog, const sw_squad *squad) {
    const sw_knowledge *known = &fog->known;
    int32_t tick = match->now->tick;
    bool own = squad->plan->team == fog->team;
    if (!own && tick == squad->plan->enter && squad->state->alive > 0 && sw_is_sought(fog, squad)) {
        sw_suspect(fog, squad->plan->spawn_cells, squad->plan->spawn_cell_count);
    }
    /* Every team learns of a death. That of a neutral could give away who was there, so it must be seen. */
    for (int32_t id = squad->first;
         squad->state->alive < squad->plan->count && id < squad->first + squad->plan->count; id++) {
        if (known->health[id] > 0 && !sw_is_alive(match, id) &&
            (own || !sw_is_neutral(squad) ||
             sw_team_sees(match, fog->team, (sw_vec){known->motion.x[id], known->motion.y[id]}, NULL))) {
            known->health[id] = 0;
            if (!own && sw_is_neutral(squad) && known->seen_at[id] < tick - 1) {
                sw_record_sighting(match, fog->team, id, SW_FORGOTTEN);
            }
        }
    }
    SW_EACH_LIVING(squad, i, id) {
        bool was_seen = tick > 0 && known->seen_at[id] == known->tick;
        bool seen = own || sw_team_sees(match, fog->team, sw_position(match, id), squad->unit);
        if (seen) {
            note(match, known, id);
        } else if (was_seen) {
            known->seen_at[id] = tick - 1; /* even if it was in an earlier substep of this tick */
            if (sw_is_sought(fog, squad)) {
                sw_suspect(fog, &known->cell[id], 1);
            }
        }
        if (!own && seen != was_seen) {
            sw_record_sighting(match, fog->team, id, seen ? SW_SEEN : SW_LOST);
        }
    }
}

void sw_look(sw_match *match) {
    if (match->fog == NULL) {
        return;
    }
    SW_EACH_TEAM_FOG(match, fog) {
        for (int32_t id = 0; match->now->tick == 0 && id < match->agent_count; id++) {
            fog->known.seen_at[id] = SW_NEVER;
        }
        SW_EACH_SQUAD(match, squad) {
            look_at(match, fog, squad);
        }
        if (fog->occupancy != NULL && match->substep.last) {
            sw_update_search(match, fog);
        }
    }
    sw_list_known(match);
}

void sw_lose_sight_of(const sw_squad *squad, int32_t id) {
    sw_match *match = squad->match;
    SW_EACH_TEAM_FOG(match, fog) {
        if (fog->team == squad->plan->team) {
            continue;
        }
        int32_t *seen_at = &fog->known.seen_at[id];
        /* A neutral that is remembered stays so, or the team would learn that something had happened to it.
         */
        bool stays = sw_is_neutral(squad) && fog->known.health[id] > 0 && *seen_at < match->now->tick - 1;
        if (!stays && *seen_at != SW_NEVER) {
            *seen_at = SW_NEVER;
            sw_record_sighting(match, fog->team, id, SW_FORGOTTEN);
        }
        if (!sw_is_neutral(squad)) {
            sw_suspect(fog, squad->plan->spawn_cells, squad->plan->spawn_cell_count);
        }
    }
}

static sw_group known_of_other(sw_match *match, const sw_team_fog *fog, const sw_squad *squad) {
    const sw_knowledge *known = &fog->known;
    int32_t *ids = fog->ids + squad->first, *seen = match->fog->found, count = 0, seen_count = 0;
    for (int32_t id = squad->first; id < squad->first + squad->plan->count; id++) {
        ids[count] = seen[seen_count] = id;
        count += known->seen_at[id] != SW_NEVER && known->health[id] > 0;
        seen_count += known->seen_at[id] == match->now->tick && known->health[id] > 0;
    }
    sw_neighbors *index = fog->indexes[sw_index_of(squad)];
    if (count > 0 && (seen_count > 0 || sw_neighbors_count(index) > 0)) {
        sw_neighbors_build(index, &known->motion, seen, seen_count);
    }
    return (sw_group){squad, squad->unit, squad->plan->team, count, sw_is_neutral(squad), ids, index};
}

void sw_list_known(sw_match *match) {
    SW_EACH_TEAM_FOG(match, fog) {
        sw_knowledge *known = &fog->known;
        known->tick = match->now->tick;
        known->end = known->groups;
        SW_EACH_SQUAD(match, squad) {
            *known->end =
                squad->plan->team == fog->team ? sw_group_of(squad) : known_of_other(match, fog, squad);
            known->end += known->end->count > 0;
        }
    }
}
