#include "match/world/fork.h"

#include "match/behaviour/messages.h"
#include "match/perception/fog.h"
#include "match/perception/knowledge.h"
#include "match/phases.h"
#include "match/physics/bodies.h"
#include "match/rules/objectives.h"
#include "match/world/blocks.h"
#include "match/world/placing.h"
#include "match/world/resources.h"
#include "match/world/setup.h"

#include <string.h>

/* A squad as it is under one strategy. */
typedef struct sw_role {
    struct sw_role *next;
    bool is_friend;
    sw_squad_plan plan;
    sw_squad squad; /* out of date while it is the present role */
    size_t memory_size;
} role;

static void destroy_match(void *match) {
    sw_match_destroy(match);
}

static sw_status renew_match(void *match) {
    return sw_renew_resources(match);
}

sw_status sw_fork_create(sw_match *parent, const sw_interrupt *interrupt, sw_fork **fork) {
    sw_match *match;
    sw_status status = sw_match_allocate(parent->scenario, parent->parent == NULL ? parent : parent->parent,
                                         interrupt, &match);
    if (status != SW_OK) {
        sw_match_destroy(match);
        return status;
    }
    sw_fork *made = sw_new_array(parent, 1, sizeof *made);
    role **roles = (role **)sw_new_array(parent, parent->squad_count, sizeof(role *));
    sw_follow_terrain(parent, sw_own(parent, match, destroy_match), renew_match);
    SW_TRY(sw_memory_status(parent));
    *made = (sw_fork){.match = match, .roles = roles};
    *fork = made;
    return SW_OK;
}

sw_status sw_need_fork(sw_match *match, const sw_interrupt *interrupt) {
    return match->fork == NULL ? sw_fork_create(match, interrupt, &match->fork) : SW_OK;
}

/* Moves the unit's parameters that are at a strategy's defaults to the usual ones, or the other way. */
static void swap_defaults(sw_unit *unit, const sw_strategy *strategy, bool to_usual) {
    for (const sw_default *own = strategy->defaults; own != NULL && own->key != NULL; own++) {
        const sw_parameter *row = sw_unit_parameters;
        while (strcmp(row->key, own->key) != 0) {
            row++;
        }
        sw_unit unchanged = *unit;
        sw_store_parameter(row, to_usual ? own->value : row->initial, &unchanged);
        if (memcmp((char *)&unchanged + row->offset, (char *)unit + row->offset, SW_PARAMETER_SIZE) == 0) {
            sw_store_parameter(row, to_usual ? row->initial : own->value, unit);
        }
    }
}

static sw_status make_plan(sw_match *match, role *made, const sw_strategy *strategy) {
    sw_squad_plan *plan = &made->plan;
    if (strategy == plan->strategy && made->is_friend) {
        return SW_OK;
    }
    swap_defaults(&plan->unit, plan->strategy, true);
    swap_defaults(&plan->unit, strategy, false);
    sw_plan_switch(plan, strategy);
    if (!made->is_friend) { /* an enemy's settings are part of its strategy */
        size_t count = sw_parameter_count(strategy->parameters);
        plan->settings = sw_new_array(match, count, SW_PARAMETER_SIZE);
        for (size_t i = 0; plan->settings != NULL && i < count; i++) {
            sw_store_parameter(&strategy->parameters[i], strategy->parameters[i].initial, plan->settings);
        }
    }
    return sw_memory_status(match);
}

static sw_status make_role(sw_match *match, int32_t index, const sw_strategy *strategy, role *made) {
    made->plan = match->scenario->squads[index];
    SW_TRY(make_plan(match, made, strategy));
    sw_squad *squad = &made->squad;
    *squad = match->squads[index];
    squad->scent = NULL;
    squad->workspace = NULL;
    squad->distances.begun = 0;
    sw_describe_squad(squad, &made->plan);
    made->memory_size = strategy->memory_size == NULL ? 0 : strategy->memory_size(squad);
    sw_arena sizes = {0};
    sw_lay_out_strategy(squad, &sizes);
    sw_lay_out_strategy(squad, &(sw_arena){.block = sw_new_array(match, sizes.used, 1)});
    SW_TRY(sw_memory_status(match));
    return sw_equip_strategy(squad);
}

/* Finds the link to a role in the squad's list. A new one goes last. */
static sw_status find_role(sw_fork *fork, int32_t index, const sw_strategy *strategy, bool is_friend,
                           role ***found) {
    role **link = &fork->roles[index];
    while (*link != NULL && ((*link)->plan.strategy != strategy || (*link)->is_friend != is_friend)) {
        link = &(*link)->next;
    }
    if (*link == NULL) {
        role *made = sw_new_array(fork->match, 1, sizeof *made);
        SW_TRY(sw_memory_status(fork->match));
        made->is_friend = is_friend;
        SW_TRY(make_role(fork->match, index, strategy, made));
        *link = made;
        if (link == &fork->roles[index]) {
            fork->match->squads[index] = made->squad;
        }
    }
    *found = link;
    return SW_OK;
}

sw_status sw_fork_prepare(sw_fork *fork, int32_t squad, const sw_strategy *strategy, bool is_friend) {
    role **link;
    return find_role(fork, squad, strategy, is_friend, &link);
}

static sw_status take_role(sw_fork *fork, int32_t index, const sw_strategy *strategy, bool is_friend) {
    role **link, **first = &fork->roles[index];
    SW_TRY(find_role(fork, index, strategy, is_friend, &link));
    role *taken = *link;
    if (link != first) {
        (*first)->squad = fork->match->squads[index];
        fork->match->squads[index] = taken->squad;
        *link = taken->next;
        taken->next = *first;
        *first = taken;
        fork->unsettled = true;
    }
    return SW_OK;
}

/* Has the squad start under its present role, with nothing left of its last strategy. */
static sw_status start_role(sw_fork *fork, sw_squad *squad, bool keeps_routes) {
    sw_match *match = fork->match;
    sw_agents *agents = &match->agents;
    sw_squad_state *state = squad->state;
    for (int32_t id = squad->first; id < squad->first + squad->plan->count; id++) {
        sw_give_aim(squad, id, SW_ANYONE);
        agents->order[id] = (sw_vec){0, 0};
        agents->target[id] = squad->chooses_targets ? agents->target[id] : SW_NOBODY;
        agents->stance[id] = squad->fears ? agents->stance[id] : SW_IDLE;
        agents->engaged[id] = false;
        agents->route[id].until = keeps_routes ? agents->route[id].until : -1;
    }
    state->due = 0;
    state->afresh = SW_NEW_IN_CHARGE;
    state->leader = squad->has_leader ? state->leader : SW_NOBODY;
    if (squad->has_leader && state->leader == SW_NOBODY && state->alive > 0) {
        sw_form_ranks(squad);
    }
    if (!sw_is_external(squad)) {
        memset(squad->memory, 0, fork->roles[sw_index_of(squad)]->memory_size);
    }
    return squad->scent == NULL ? SW_OK : sw_field_clear(squad->scent, match->caller_interrupt);
}

sw_status sw_fork_switch(sw_fork *fork, const sw_strategy *strategy) {
    SW_TRY(take_role(fork, sw_index_of(fork->squad), strategy, true));
    bool is_new = strategy != fork->played;
    fork->played = strategy;
    return is_new ? start_role(fork, fork->squad, false) : SW_OK;
}

sw_status sw_fork_pause(sw_fork *fork) {
    return take_role(fork, sw_index_of(fork->squad), &sw_external_strategy, true);
}

/* Under fog, leaves of an enemy squad only what the team's view shows. */
static void keep_what_is_known(sw_squad *squad, const sw_squad *viewer) {
    const sw_knowledge *known = viewer->known;
    const sw_agents *agents = &squad->match->agents, *real = &viewer->match->agents;
    const sw_squad *source = &viewer->match->squads[sw_index_of(squad)];
    size_t count = (size_t)squad->plan->count;
#define X(type, name) memset(agents->name + squad->first, 0, count * sizeof(type));
    SW_AGENT_ARRAYS(X)
#undef X
    memset(squad->history, 0, count * squad->unit->smoothing * sizeof *squad->history);
    sw_prepare_squad(squad);
    for (int32_t id = squad->first; id < squad->first + squad->plan->count; id++) {
        if (known->seen_at[id] == SW_NEVER || known->health[id] <= 0) {
            continue;
        }
        squad->living[squad->state->alive++] = id;
        agents->x[id] = known->motion.x[id];
        agents->y[id] = known->motion.y[id];
        agents->vx[id] = known->motion.vx[id];
        agents->vy[id] = known->motion.vy[id];
        agents->health[id] = known->health[id];
        agents->mark[id] = known->mark[id];
        sw_put_on_floor(squad, id, sw_position(squad->match, id));
        if (sw_age_of(viewer, id) == 0) {
            agents->speed[id] = real->speed[id];
            agents->rested_at[id] = real->rested_at[id];
            agents->loaded_at[id] = real->loaded_at[id];
        }
    }
    int32_t left_out = source->state->alive + source->state->unknown - squad->state->alive;
    squad->state->unknown = sw_is_neutral(squad) ? 0 : left_out;
}

static sw_status forget_the_unseen(sw_match *match, const sw_squad *viewer) {
    int32_t team = viewer->plan->team, shots = 0;
    for (int32_t i = 0; i < match->now->shot_count; i++) {
        const sw_shot *shot = &viewer->match->shots[i];
        if (sw_squad_of(match, shot->shooter)->plan->team == team || sw_knows_enemy_shot(viewer, shot)) {
            match->shots[shots++] = *shot;
        }
    }
    match->now->shot_count = shots;
    sw_keep_messages_of(match, team);
    SW_EACH_SQUAD(match, squad) {
        if (squad->plan->team == team) {
            continue;
        }
        keep_what_is_known(squad, viewer);
        for (int32_t zone = 0; zone < match->scenario->zone_count && !sw_is_neutral(squad); zone++) {
            *sw_score_of(match, zone, squad->plan->team) = (sw_score){0};
            memset(match->arrived + (size_t)zone * match->agent_count + squad->first, 0, squad->plan->count);
        }
    }
    return sw_fork_fog(match, viewer->match, team);
}

/* Routes that no strategy has planned are followers' detours, which are part of how the unit moves. */
static bool has_same_detours(const sw_squad *squad, const sw_squad *source) {
    return squad->route_capacity == source->route_capacity && squad->plan->strategy->route_length == NULL &&
           source->plan->strategy->route_length == NULL;
}

sw_status sw_fork_reset(sw_fork *fork, const sw_squad *source, sw_cast cast, uint64_t seed,
                        const sw_interrupt *interrupt) {
    sw_match *match = fork->match;
    const sw_match *from = source->match;
    int32_t team = source->plan->team;
    match->caller_interrupt = interrupt;
    match->stopped = fork->unsettled = true;
    fork->played = cast.own;
    fork->squad = &match->squads[sw_index_of(source)];
    SW_EACH_SQUAD(match, squad) {
        bool is_friend = squad->plan->team == team;
        const sw_strategy *strategy = squad == fork->squad ? cast.own
                                      : is_friend          ? cast.allies
                                                           : cast.enemies;
        SW_TRY(take_role(fork, sw_index_of(squad), strategy, is_friend));
    }
    SW_ALLOW(match->arena, match->common_size);
    SW_ALLOW(from->arena, from->common_size);
    SW_TRY(sw_block_copy(match->arena, from->arena, match->common_size, interrupt));
    match->mid_tick = false;
    match->substep = (sw_substep){.first = true, .last = true};
    match->now->tick = sw_ticks_played(from);
    match->now->seed = sw_hash_word(seed, (uint64_t)match->now->tick);
    SW_TRY(match->fog == NULL ? SW_OK : forget_the_unseen(match, source));
    SW_EACH_SQUAD(match, squad) {
        const sw_squad *real = &from->squads[sw_index_of(squad)];
        sw_seed_squad(squad);
        squad->state->tally = (sw_tally){0};
        for (int32_t id = squad->first; id < squad->first + squad->plan->count; id++) {
            match->agents.action[id] = 0;
            match->agents.windup[id] = -1;
            match->agents.wander[id] = (sw_vec){0, 0};
        }
        bool keeps_routes = has_same_detours(squad, real);
        if (keeps_routes) {
            memcpy(squad->route_cells, real->route_cells,
                   (size_t)squad->plan->count * squad->route_capacity * sizeof(int32_t));
        }
        if (sw_is_external(squad) && sw_is_external(real)) {
            memcpy(squad->memory, real->memory, fork->roles[sw_index_of(squad)]->memory_size);
        }
        SW_TRY(start_role(fork, squad, keeps_routes));
    }
    match->stopped = false;
    return SW_OK;
}

void sw_fork_settle(sw_fork *fork) {
    if (fork->unsettled) {
        if (sw_has_rules(fork->match->parent)) {
            sw_take_speeds(fork->match);
        }
        sw_update_knowledge(fork->match);
        sw_list_known(fork->match);
        sw_sense(fork->match);
        fork->unsettled = false;
    }
}

sw_status sw_fork_step(sw_fork *fork, int64_t ticks, const sw_interrupt *interrupt) {
    sw_fork_settle(fork);
    return sw_match_step(fork->match, ticks, NULL, interrupt);
}
