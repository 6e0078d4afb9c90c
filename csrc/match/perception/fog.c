#include "match/perception/fog.h"

#include "match/record/recording.h"
#include "match/world/terrain.h"

static sw_status create_outlook(sw_match *match, sw_outlook *outlook) {
    const sw_grid *grid = match->grid;
    outlook->known.groups = sw_allocate(match->squad_count, sizeof(sw_group));
    outlook->squads = sw_allocate((size_t)match->squad_count + 1, sizeof(sw_squad *));
    outlook->indexes = sw_allocate(match->squad_count, sizeof(sw_neighbors *));
    outlook->ids = sw_allocate(match->agent_count, sizeof(int32_t));
    if (!outlook->known.groups || !outlook->squads || !outlook->indexes || !outlook->ids) {
        return SW_NO_MEMORY;
    }
    const sw_squad **own = outlook->squads;
    bool searches = false;
    SW_EACH_SQUAD(match, squad) {
        if (squad->plan->team == outlook->team) {
            squad->known = &outlook->known;
            searches |= sw_would_search(squad);
            *own++ = squad;
        } else {
            SW_TRY(sw_neighbors_create(squad->plan->count, (float)grid->width, (float)grid->height,
                                       squad->unit->flock_radius, false,
                                       &outlook->indexes[squad - match->squads]));
        }
    }
    return searches ? sw_occupancy_create(grid, match->caller_interrupt, &outlook->whereabouts) : SW_OK;
}

sw_status sw_fog_create(sw_match *match) {
    size_t teams = (size_t)match->scenario->team_count, room = (size_t)match->agent_count + 8;
    sw_fog *fog = match->fog = sw_allocate(1, sizeof *fog + teams * sizeof(sw_outlook));
    if (fog == NULL || (fog->found = sw_allocate(room, sizeof(int32_t))) == NULL ||
        (fog->found_distances = sw_allocate(room, sizeof(float))) == NULL ||
        (fog->leads = sw_leads_create(match->grid, match->agent_count)) == NULL) {
        return SW_NO_MEMORY;
    }
    for (int32_t team = 0; team < match->scenario->team_count; team++) {
        fog->teams[team].team = team;
        SW_TRY(sw_interrupted(match->caller_interrupt) ? SW_INTERRUPTED
                                                       : create_outlook(match, &fog->teams[team]));
    }
    return SW_OK;
}

void sw_fog_lay_out(sw_match *match, sw_arena *from) {
    SW_EACH_OUTLOOK(match, outlook) {
        sw_knowledge *known = &outlook->known;
        float **columns[] = {&known->motion.x, &known->motion.y, &known->motion.vx, &known->motion.vy,
                             &known->health};
        for (size_t i = 0; i < sizeof columns / sizeof *columns; i++) {
            *columns[i] = sw_take(from, match->agent_count, sizeof(float));
        }
        known->cell = sw_take(from, match->agent_count, sizeof(int32_t));
        known->seen_at = sw_take(from, match->agent_count, sizeof(int32_t));
        outlook->searching = sw_take(from, 1, sizeof(sw_searching) + match->agent_count * sizeof(int32_t));
    }
}

void sw_fog_destroy(sw_match *match) {
    if (match->fog == NULL) {
        return;
    }
    SW_EACH_OUTLOOK(match, outlook) {
        for (int32_t i = 0; outlook->indexes != NULL && i < match->squad_count; i++) {
            sw_neighbors_destroy(outlook->indexes[i]);
        }
        sw_field_destroy(outlook->whereabouts);
        sw_free(outlook->ids);
        sw_free((void *)outlook->indexes);
        sw_free((void *)outlook->squads);
        sw_free(outlook->known.groups);
    }
    sw_free(match->fog->leads);
    sw_free(match->fog->found_distances);
    sw_free(match->fog->found);
    sw_free(match->fog);
}

static bool squad_sees(const sw_squad *squad, sw_vec point, float radius) {
    const sw_match *match = squad->match;
    float contact = radius > 0 ? squad->unit->radius + radius : 0;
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

bool sw_team_sees(const sw_match *match, int32_t team, sw_vec point, float radius) {
    for (const sw_squad *const *own = match->fog->teams[team].squads; *own != NULL; own++) {
        if (squad_sees(*own, point, radius)) {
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
    known->cell[id] = agents->cell[id];
    known->seen_at[id] = match->now->tick;
}

static void look_at(sw_match *match, sw_outlook *outlook, const sw_squad *squad) {
    const sw_knowledge *known = &outlook->known;
    int32_t tick = match->now->tick;
    bool own = squad->plan->team == outlook->team;
    if (!own && tick == squad->plan->enter && squad->state->alive > 0) {
        sw_suspect(outlook, squad->plan->spawn_cells, squad->plan->spawn_cell_count);
    }
    /* Every team learns of a death. */
    for (int32_t i = 0; squad->state->alive < squad->plan->count && i < squad->plan->count; i++) {
        known->health[squad->first + i] *= (float)sw_is_alive(match, squad->first + i);
    }
    SW_EACH_LIVING(squad, i, id) {
        bool was_seen = tick > 0 && known->seen_at[id] == tick - 1;
        bool seen = own || sw_team_sees(match, outlook->team, sw_position(match, id), squad->unit->radius);
        if (seen) {
            note(match, known, id);
        } else if (was_seen) {
            sw_suspect(outlook, &known->cell[id], 1);
        }
        if (!own && seen != was_seen) {
            sw_record_sighting(match, outlook->team, id, seen);
        }
    }
}

void sw_look(sw_match *match) {
    if (match->fog == NULL) {
        return;
    }
    SW_EACH_OUTLOOK(match, outlook) {
        for (int32_t id = 0; match->now->tick == 0 && id < match->agent_count; id++) {
            outlook->known.seen_at[id] = SW_NEVER;
        }
        SW_EACH_SQUAD(match, squad) {
            look_at(match, outlook, squad);
        }
        if (outlook->whereabouts != NULL) {
            sw_update_search(match, outlook);
        }
    }
    sw_list_known(match);
}

static sw_group known_of_enemy(sw_match *match, const sw_outlook *outlook, const sw_squad *squad) {
    const sw_knowledge *known = &outlook->known;
    int32_t *ids = outlook->ids + squad->first, *seen = match->fog->found, count = 0, seen_count = 0;
    SW_EACH_LIVING(squad, i, id) {
        ids[count] = seen[seen_count] = id;
        count += known->seen_at[id] != SW_NEVER;
        seen_count += known->seen_at[id] == match->now->tick;
    }
    sw_neighbors *index = outlook->indexes[squad - match->squads];
    sw_neighbors_build(index, &known->motion, seen, seen_count);
    return (sw_group){squad->unit, squad->plan->team, count, ids, index};
}

void sw_list_known(sw_match *match) {
    SW_EACH_OUTLOOK(match, outlook) {
        sw_knowledge *known = &outlook->known;
        known->tick = match->now->tick;
        known->end = known->groups;
        for (const sw_group *group = match->world.groups; group < match->world.end; group++) {
            *known->end = group->team == outlook->team
                              ? *group
                              : known_of_enemy(match, outlook, sw_squad_of(match, group->ids[0]));
            known->end += known->end->count > 0;
        }
    }
}
