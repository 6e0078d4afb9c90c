/* Sizes and allocates everything that a match will need. */
#include "match/world/setup.h"

#include "base/memory.h"
#include "match/control/arrival.h"
#include "match/control/strategy.h"
#include "match/navigation/distances.h"
#include "match/navigation/routes.h"
#include "match/perception/fog.h"
#include "match/perception/nearby.h"
#include "match/phases.h"
#include "match/physics/bodies.h"
#include "match/rules/layers.h"
#include "match/rules/world.h"
#include "match/world/arena.h"
#include "match/world/blocks.h"
#include "match/world/changing.h"
#include "match/world/placing.h"
#include "match/world/resources.h"

#define MAX_ROUTE_CELLS 4096
#define MAX_SHOTS 100000000

static int32_t route_capacity(const sw_squad *squad) {
    const sw_strategy *strategy = squad->plan->strategy;
    float length = strategy->route_length == NULL ? 0 : strategy->route_length(squad->plan);
    if (squad->follows) {
        length = sw_max(length, sw_route_length_for(squad->unit, squad->unit->probe_duration));
    }
    return (int32_t)sw_min(length, MAX_ROUTE_CELLS);
}

void sw_describe_squad(sw_squad *squad, const sw_squad_plan *plan) {
    const sw_unit *unit = squad->unit = &plan->unit;
    bool steering = plan->control.steering;
    squad->plan = plan;
    squad->flocks = steering && (unit->cohesion > 0 || unit->alignment > 0 || unit->separation > 0);
    squad->follows = steering && (unit->follow > 0 || unit->formation > 0 || unit->clearance > 0);
    squad->fears = steering && (unit->courage_rise > 0 || unit->flee > 0);
    squad->has_leader = squad->follows || plan->strategy->needs_leader || unit->volley_delay > 0;
    squad->chooses_targets = unit->shot_damage > 0 || squad->fears || plan->target_choice.system != NULL;
    squad->route_capacity = route_capacity(squad);
    squad->distances.capacity = sw_distance_capacity(squad);
    squad->awareness = sw_awareness_for_tactics(squad);
}

/* The most shots that a squad can have in the air. */
static int64_t shots_in_flight(const sw_squad_plan *plan) {
    const sw_unit *unit = &plan->unit;
    int64_t flight = (int64_t)(unit->sight / unit->shot_speed * SW_TICKS_PER_SECOND) + 2;
    return unit->shot_damage > 0
               ? plan->count * (flight / (unit->shot_reload > 0 ? unit->shot_reload : 1) + 1)
               : 0;
}

static void find_ranges(sw_match *match) {
    /* The smallest bodies of any team, and those of any other team than theirs. */
    const sw_squad *smallest = match->squads, *next = NULL;
    SW_EACH_SQUAD(match, squad) {
        bool smaller = !sw_is_neutral(squad) && squad->unit->radius < smallest->unit->radius;
        smallest = smaller || sw_is_neutral(smallest) ? squad : smallest;
    }
    SW_EACH_SQUAD(match, squad) {
        bool differs = squad->plan->team != smallest->plan->team && !sw_is_neutral(squad);
        next = differs && (next == NULL || squad->unit->radius < next->unit->radius) ? squad : next;
    }
    SW_EACH_SQUAD(match, squad) {
        const sw_squad *enemy = squad->plan->team != smallest->plan->team || next == NULL ? smallest : next;
        float touch = squad->unit->melee_damage > 0 ? sw_contact_distance(squad, enemy->unit) : 0;
        squad->range = sw_max(touch, squad->unit->shot_damage > 0 ? squad->unit->sight : 0);
    }
}

static sw_status find_ground(sw_squad *squad, const sw_squad_plan *plan) {
    sw_match *match = squad->match;
    squad->ground = plan->ground == NULL ? (sw_ground){.grid = match->grid, .side = 1} : *plan->ground;
    if (match->parent != NULL) {
        squad->ground = match->parent->squads[sw_index_of(squad)].ground;
    }
    return plan->ground == NULL || match->terrain == NULL
               ? SW_OK
               : sw_own_ground(match, plan->ground, &squad->ground);
}

static sw_status describe_squads(sw_match *match) {
    match->squads = sw_new_array(match, match->squad_count, sizeof *match->squads);
    SW_TRY(sw_memory_status(match));
    int64_t shots = 0;
    for (int32_t i = 0; i < match->squad_count; i++) {
        const sw_squad_plan *plan = &match->scenario->squads[i];
        sw_squad *squad = &match->squads[i];
        *squad = (sw_squad){.match = match, .known = &match->world, .first = match->agent_count};
        SW_TRY(find_ground(squad, plan));
        sw_describe_squad(squad, plan);
        sw_set_top_speed(squad, plan->unit.speed);
        match->agent_count += plan->count;
        shots += shots_in_flight(plan);
    }
    find_ranges(match);
    match->shot_capacity = (int32_t)(shots > MAX_SHOTS ? 0 : shots);
    return shots > MAX_SHOTS ? SW_NO_MEMORY : SW_OK;
}

static size_t fuzzy_scratch_size(const sw_decision *decision, size_t at_least) {
    size_t size = decision->system == NULL ? 0 : sw_fuzzy_scratch_size(decision->system);
    return size > at_least ? size : at_least;
}

static int32_t place_capacity(const sw_match *match) {
    const sw_scenario *scenario = match->scenario;
    int32_t most = match->agent_count;
    for (int32_t i = 0; i < scenario->zone_count; i++) {
        most = scenario->zones[i].cell_count > most ? scenario->zones[i].cell_count : most;
    }
    return most;
}

static sw_status make_scratch(sw_match *match) {
    match->place_capacity = place_capacity(match);
    size_t room = (size_t)match->place_capacity + 8, fuzzy = 0;
    SW_EACH_SQUAD(match, squad) {
        fuzzy = fuzzy_scratch_size(&squad->plan->target_choice, fuzzy);
        fuzzy = fuzzy_scratch_size(&squad->plan->attack_choice, fuzzy);
    }
    match->found = sw_new_array(match, room, sizeof *match->found);
    match->found_distances = sw_new_array(match, room, sizeof *match->found_distances);
    match->place_positions = sw_new_array(match, room, sizeof *match->place_positions);
    match->place_cells = sw_new_array(match, room, sizeof *match->place_cells);
    match->bodies = sw_new_array(match, match->agent_count, sizeof *match->bodies);
    match->arrivals = sw_new_array(match, match->agent_count, sizeof *match->arrivals);
    match->fuzzy_scratch = sw_new_array(match, fuzzy, 1);
    return sw_memory_status(match);
}

void sw_lay_out_strategy(sw_squad *squad, sw_arena *from) {
    const sw_strategy *strategy = squad->plan->strategy;
    squad->route_cells = sw_take(from, (size_t)squad->plan->count * squad->route_capacity, sizeof(int32_t));
    squad->memory = sw_take(from, strategy->memory_size == NULL ? 0 : strategy->memory_size(squad), 1);
    squad->distances.entries = sw_take(from, squad->distances.capacity, sizeof(sw_field_entry));
}

static void lay_out(sw_match *match, sw_arena *from) {
    size_t agents = (size_t)match->agent_count;
    size_t teams = (size_t)sw_side_count(match->scenario), zones = (size_t)match->scenario->zone_count;
    match->now = sw_take(from, 1, sizeof *match->now);
#define X(type, name) match->agents.name = sw_take(from, agents, sizeof(type));
    SW_AGENT_ARRAYS(X)
#undef X
    match->shots = sw_take(from, match->shot_capacity, sizeof *match->shots);
    match->hits = sw_take(from, agents + match->shot_capacity, sizeof *match->hits);
    /* Each agent awaits at most one message of its own, and each squad one order. */
    match->messages = sw_take(from, agents + match->squad_count, sizeof *match->messages);
    match->teams = sw_take(from, teams, sizeof *match->teams);
    match->scores = sw_take(from, zones * teams, sizeof *match->scores);
    match->arrived = sw_take(from, zones * agents, sizeof *match->arrived);
    SW_EACH_SQUAD(match, squad) {
        size_t count = (size_t)squad->plan->count;
        squad->state = sw_take(from, 1, sizeof *squad->state);
        squad->living = sw_take(from, count, sizeof(int32_t));
        squad->ranking = sw_take(from, count, sizeof(int32_t));
        squad->history = sw_take(from, count * squad->unit->smoothing, sizeof(sw_vec));
    }
    match->common_size = from->used;
    sw_fog_lay_out(match, from);
    if (match->terrain != NULL) {
        sw_terrain_lay_out(match, from);
        sw_rules_lay_out(match, from);
    }
    for (sw_squad *squad = match->squads; match->parent == NULL && squad < match->squads + match->squad_count;
         squad++) {
        sw_lay_out_strategy(squad, from);
        squad->visitors =
            squad->plan->count > 1 ? sw_take(from, match->grid->cell_count, sizeof(int32_t)) : NULL;
    }
}

static sw_status make_arena(sw_match *match) {
    sw_arena sizes = {0};
    lay_out(match, &sizes);
    match->arena_size = sizes.used;
    match->arena = sw_new_array(match, sizes.used, 1);
    sw_group *groups = sw_new_array(match, match->squad_count, sizeof *groups);
    SW_TRY(sw_memory_status(match));
    lay_out(match, &(sw_arena){.block = match->arena});
    const sw_agents *agents = &match->agents;
    match->world = (sw_knowledge){.groups = groups,
                                  .motion = {agents->x, agents->y, agents->vx, agents->vy},
                                  .health = agents->health,
                                  .mark = agents->mark,
                                  .cell = agents->cell};
    /* The agents' arrays come before the shots. What follows them may never be used in full. */
    return sw_block_map(match->arena, (unsigned char *)match->shots - match->arena, match->caller_interrupt);
}

static sw_status make_scent(sw_match *match, sw_squad *squad) {
    const sw_diffusion *diffusion = squad->plan->settings;
    sw_field_settings settings = {diffusion->rate, diffusion->decay, SW_PRECISION_AUTO};
    sw_status status = sw_field_create(squad->ground.grid, settings, match->caller_interrupt, &squad->scent);
    SW_TRY(sw_own_field(match, status, &squad->scent, NULL));
    return sw_field_reserve(squad->scent, match->place_capacity, squad->plan->count);
}

sw_status sw_equip_strategy(sw_squad *squad) {
    sw_match *match = squad->match;
    const sw_strategy *strategy = squad->plan->strategy;
    sw_search **shared = &match->searches[squad->ground.side];
    if (squad->route_capacity > 0 && *shared == NULL) {
        *shared = sw_new_search(match, squad->ground.grid);
    }
    squad->search = *shared;
    SW_TRY(sw_distances_create(squad));
    SW_TRY(strategy->has_scent ? make_scent(match, squad) : SW_OK);
    return strategy->make_workspace == NULL ? SW_OK : strategy->make_workspace(squad);
}

static sw_status allocate(sw_match *match) {
    bool has_rules = match->scenario->rules.every > 0 && match->parent == NULL;
    SW_TRY(has_rules ? sw_terrain_create(match) : SW_OK);
    SW_TRY(describe_squads(match));
    SW_TRY(make_scratch(match));
    SW_TRY(sw_placing_create(match));
    SW_TRY(match->scenario->fog ? sw_fog_create(match) : SW_OK);
    SW_TRY(make_arena(match));
    SW_TRY(has_rules ? sw_layers_create(match) : SW_OK);
    SW_TRY(match->squad_count > SW_FEW_SQUADS ? sw_nearby_create(match) : SW_OK);
    SW_EACH_SQUAD(match, squad) {
        SW_TRY(sw_poll(true, match->caller_interrupt));
        squad->index = sw_new_index(match, squad->plan->count, squad->unit->flock_radius);
        SW_TRY(match->parent != NULL ? sw_memory_status(match) : sw_equip_strategy(squad));
    }
    return SW_OK;
}

sw_status sw_match_allocate(const sw_scenario *scenario, const sw_match *parent,
                            const sw_interrupt *interrupt, sw_match **match) {
    sw_match *made = *match = sw_allocate(1, sizeof *made);
    if (made == NULL) {
        return SW_NO_MEMORY;
    }
    *made = (sw_match){.scenario = scenario,
                       .grid = parent == NULL ? scenario->grid : parent->grid,
                       .squad_count = scenario->squad_count,
                       .parent = parent,
                       .interrupt = {sw_phases_must_stop, made},
                       .caller_interrupt = interrupt};
    return allocate(made);
}

sw_status sw_match_create(const sw_scenario *scenario, uint64_t seed, sw_recording *recording,
                          const sw_interrupt *interrupt, sw_match **match) {
    sw_match *made;
    sw_status status = sw_match_allocate(scenario, NULL, interrupt, &made);
    if (status == SW_OK) {
        made->recording = recording;
        status = sw_begin(made, seed);
    }
    if (status != SW_OK) {
        sw_match_destroy(made);
        made = NULL;
    }
    *match = made;
    return status;
}

void sw_match_destroy(sw_match *match) {
    if (match != NULL) {
        sw_free_resources(match);
        sw_free(match);
    }
}
