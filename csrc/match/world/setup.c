/* Sizes and allocates everything that a match will need. */
#include "match/match.h"

#include "base/memory.h"
#include "match/control/strategy.h"
#include "match/navigation/distances.h"
#include "match/navigation/routes.h"
#include "match/perception/fog.h"
#include "match/perception/nearby.h"
#include "match/strategies/safe_routes.h"
#include "match/tick.h"
#include "match/world/arena.h"
#include "match/world/blocks.h"

#define MAX_ROUTE_CELLS 4096
#define MAX_SHOTS 100000000

static int32_t route_capacity(const sw_squad *squad) {
    const sw_strategy *strategy = squad->plan->strategy;
    float length = strategy->route_length == NULL ? 0 : strategy->route_length(squad->plan);
    if (squad->follows) {
        length = sw_max(length, sw_route_reach(squad->unit, squad->unit->probe_duration));
    }
    return (int32_t)sw_min(length, MAX_ROUTE_CELLS);
}

static void describe_squad(sw_match *match, sw_squad *squad, const sw_squad_plan *plan) {
    const sw_unit *unit = &plan->unit;
    bool moves = !plan->strategy->stands;
    *squad = (sw_squad){
        .match = match, .known = &match->world, .plan = plan, .unit = unit, .first = match->agent_count};
    squad->flocks = moves && (unit->cohesion > 0 || unit->alignment > 0 || unit->separation > 0);
    squad->follows = moves && (unit->follow > 0 || unit->formation > 0 || unit->clearance > 0);
    squad->has_leader = squad->follows || plan->strategy->needs_leader || unit->volley_delay > 0;
    squad->fears = unit->courage_rise > 0 || unit->flee > 0;
    squad->chooses_targets = unit->shot_damage > 0 || squad->fears || plan->target_choice.system != NULL;
    squad->route_capacity = route_capacity(squad);
    squad->awareness = plan->strategy->hunts ? unit->engage : 0;
    if (squad->fears) {
        float wary = unit->courage_rise > 0 ? unit->courage_distance : 0;
        squad->awareness = sw_max(squad->awareness, sw_max(wary, unit->flee_distance));
    }
}

/* The most shots that a squad can have in the air. */
static int64_t shots_in_flight(const sw_squad_plan *plan) {
    const sw_unit *unit = &plan->unit;
    int64_t flight = (int64_t)(unit->sight / unit->shot_speed * SW_TICKS_PER_SECOND) + 2;
    return unit->shot_damage > 0
               ? plan->count * (flight / (unit->shot_reload > 0 ? unit->shot_reload : 1) + 1)
               : 0;
}

/* The strategy's distance fields, and then the one to the squad's goals, if it needs that. */
static int32_t distance_count(const sw_squad *squad) {
    return squad->plan->strategy->distance_count + (squad->to_goals != NULL);
}

static size_t bytes_an_agent(void) {
    size_t size = 0;
#define X(type, name) size += sizeof(type);
    SW_AGENT_ARRAYS(X)
#undef X
    return size;
}

static void lay_out(sw_match *match, sw_arena *from) {
    size_t agents = (size_t)match->agent_count;
    match->now = sw_take(from, 1, sizeof *match->now);
#define X(type, name) match->agents.name = sw_take(from, agents, sizeof(type));
    SW_AGENT_ARRAYS(X)
#undef X
    match->shots = sw_take(from, match->shot_capacity, sizeof *match->shots);
    match->hits = sw_take(from, agents + match->shot_capacity, sizeof *match->hits);
    /* Each agent awaits at most one message of its own, and each squad one order. */
    match->messages = sw_take(from, agents + match->squad_count, sizeof *match->messages);
    if (match->scenario->has_objectives) {
        size_t teams = (size_t)match->scenario->team_count, zones = (size_t)match->scenario->zone_count;
        match->teams = sw_take(from, teams, sizeof *match->teams);
        match->scores = sw_take(from, zones * teams, sizeof *match->scores);
        match->arrived = sw_take(from, zones * agents, sizeof *match->arrived);
    }
    sw_fog_lay_out(match, from);
    SW_EACH_SQUAD(match, squad) {
        const sw_strategy *strategy = squad->plan->strategy;
        size_t count = (size_t)squad->plan->count;
        squad->state = sw_take(from, 1, sizeof *squad->state);
        squad->living = sw_take(from, count, sizeof(int32_t));
        squad->route_cells = sw_take(from, count * squad->route_capacity, sizeof(int32_t));
        squad->ranking = sw_take(from, squad->has_leader ? count : 0, sizeof(int32_t));
        squad->visitors = sw_take(from, count > 1 ? match->grid->cell_count : 0, sizeof(int32_t));
        squad->history = sw_take(from, count * squad->unit->smoothing, sizeof(sw_vec));
        squad->memory = sw_take(from, strategy->memory_size == NULL ? 0 : strategy->memory_size(squad), 1);
        for (int32_t i = 0; i < distance_count(squad); i++) {
            squad->distances[i].goals = sw_take(from, 1, sw_distance_goals_size(match));
        }
    }
}

static sw_status make_search(sw_match *match, sw_search **search) {
    SW_TRY(sw_search_create(match->grid, search));
    sw_search_set_interrupt(*search, &match->interrupt);
    return SW_OK;
}

static sw_status make_kernels(sw_match *match, sw_squad *squad) {
    const sw_grid *grid = match->grid;
    const sw_unit *unit = squad->unit;
    const sw_strategy *strategy = squad->plan->strategy;
    SW_TRY(sw_neighbors_create(squad->plan->count, (float)grid->width, (float)grid->height,
                               unit->flock_radius, false, &squad->index));
    for (int32_t i = 0; i < strategy->field_count; i++) {
        sw_diffusion diffusion = strategy->diffusion(squad->plan->settings);
        sw_field_settings settings = {diffusion.rate, diffusion.decay, SW_PRECISION_AUTO};
        SW_TRY(sw_field_create(grid, settings, match->caller_interrupt, &squad->fields[i]));
        SW_TRY(sw_field_reserve(squad->fields[i], match->place_capacity, squad->plan->count));
    }
    for (int32_t i = 0; i < distance_count(squad); i++) {
        SW_TRY(make_search(match, &squad->distances[i].search));
    }
    if (strategy->workspace_size > 0) {
        squad->workspace = sw_allocate(strategy->workspace_size, 1);
        SW_TRY(squad->workspace == NULL ? SW_NO_MEMORY : strategy->open_workspace(squad));
    }
    return squad->route_capacity > 0 && match->search == NULL ? make_search(match, &match->search) : SW_OK;
}

static size_t fuzzy_scratch_size(const sw_decision *decision, size_t at_least) {
    size_t size = decision->system == NULL ? 0 : sw_fuzzy_scratch_size(decision->system);
    return size > at_least ? size : at_least;
}

static sw_status describe_squads(sw_match *match) {
    match->squads = sw_allocate(match->squad_count, sizeof *match->squads);
    if (match->squads == NULL) {
        return SW_NO_MEMORY;
    }
    int64_t shots = 0;
    for (int32_t i = 0; i < match->squad_count; i++) {
        const sw_squad_plan *plan = &match->scenario->squads[i];
        bool has_goals = plan->goal_squad != NULL || plan->goal_zone != NULL || match->scenario->fog;
        describe_squad(match, &match->squads[i], plan);
        match->squads[i].fields = sw_allocate(plan->strategy->field_count, sizeof(sw_field *));
        match->squads[i].distances =
            sw_allocate(plan->strategy->distance_count + has_goals, sizeof(sw_distances));
        if (match->squads[i].fields == NULL || match->squads[i].distances == NULL) {
            return SW_NO_MEMORY;
        }
        match->squads[i].to_goals =
            has_goals ? &match->squads[i].distances[plan->strategy->distance_count] : NULL;
        match->agent_count += plan->count;
        shots += shots_in_flight(plan);
    }
    match->shot_capacity = (int32_t)(shots > MAX_SHOTS ? 0 : shots);
    return shots > MAX_SHOTS ? SW_NO_MEMORY : SW_OK;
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
    match->found = sw_allocate(room, sizeof *match->found);
    match->found_distances = sw_allocate(room, sizeof *match->found_distances);
    match->place_positions = sw_allocate(room, sizeof *match->place_positions);
    match->place_cells = sw_allocate(room, sizeof *match->place_cells);
    match->fuzzy_scratch = sw_allocate(fuzzy, 1);
    bool made = match->found && match->found_distances && match->place_positions && match->place_cells &&
                match->fuzzy_scratch;
    return made ? SW_OK : SW_NO_MEMORY;
}

static sw_status make_arena(sw_match *match) {
    sw_arena sizes = {0};
    lay_out(match, &sizes);
    match->arena_size = sizes.used;
    match->arena = sw_allocate(sizes.used, 1);
    if (match->arena == NULL) {
        return SW_NO_MEMORY;
    }
    /* The agents' arrays come first. What follows them may never be used in full. */
    SW_TRY(sw_block_map(match->arena, match->agent_count * bytes_an_agent(), match->caller_interrupt));
    lay_out(match, &(sw_arena){.block = match->arena});
    return SW_OK;
}

static sw_status make_world(sw_match *match) {
    const sw_agents *agents = &match->agents;
    match->world = (sw_knowledge){
        .groups = sw_allocate(match->squad_count, sizeof(sw_group)),
        .motion = {agents->x, agents->y, agents->vx, agents->vy},
        .health = agents->health,
        .cell = agents->cell,
    };
    return match->world.groups == NULL ? SW_NO_MEMORY : SW_OK;
}

static sw_status allocate(sw_match *match) {
    SW_TRY(describe_squads(match));
    SW_TRY(make_scratch(match));
    SW_TRY(match->scenario->fog ? sw_fog_create(match) : SW_OK);
    SW_TRY(make_arena(match));
    SW_TRY(make_world(match));
    SW_TRY(match->squad_count > SW_FEW_SQUADS ? sw_nearby_create(match) : SW_OK);
    SW_TRY(sw_safety_create(match));
    SW_EACH_SQUAD(match, squad) {
        SW_TRY(sw_interrupted(match->caller_interrupt) ? SW_INTERRUPTED : make_kernels(match, squad));
    }
    return SW_OK;
}

sw_status sw_match_create(const sw_scenario *scenario, uint64_t seed, sw_recording *recording,
                          const sw_interrupt *interrupt, sw_match **match) {
    sw_match *made = sw_allocate(1, sizeof *made);
    if (made == NULL) {
        return SW_NO_MEMORY;
    }
    made->scenario = scenario;
    made->grid = scenario->grid;
    made->squad_count = scenario->squad_count;
    made->recording = recording;
    made->caller_interrupt = interrupt;
    made->tick_deadline = -INFINITY; /* there is no tick to tear yet, so an interrupt need not wait */
    sw_status status = allocate(made);
    if (status == SW_OK) {
        status = sw_match_begin(made, seed);
    }
    if (status != SW_OK) {
        sw_match_destroy(made);
        made = NULL;
    }
    *match = made;
    return status;
}

static void destroy_kernels(sw_squad *squad) {
    sw_neighbors_destroy(squad->index);
    for (int32_t i = 0; squad->fields != NULL && i < squad->plan->strategy->field_count; i++) {
        sw_field_destroy(squad->fields[i]);
    }
    for (int32_t i = 0; squad->distances != NULL && i < distance_count(squad); i++) {
        sw_search_destroy(squad->distances[i].search);
    }
    if (squad->workspace != NULL) {
        squad->plan->strategy->close_workspace(squad);
    }
    sw_free(squad->workspace);
    sw_free(squad->fields);
    sw_free(squad->distances);
}

void sw_match_destroy(sw_match *match) {
    if (match == NULL) {
        return;
    }
    for (int32_t i = 0; match->squads != NULL && i < match->squad_count; i++) {
        destroy_kernels(&match->squads[i]);
    }
    sw_safety_destroy(match->safety);
    sw_nearby_destroy(match->nearby);
    sw_fog_destroy(match);
    sw_search_destroy(match->search);
    sw_free(match->fuzzy_scratch);
    sw_free(match->found_distances);
    sw_free(match->found);
    sw_free(match->place_cells);
    sw_free(match->place_positions);
    sw_free(match->world.groups);
    sw_free(match->arena);
    sw_free(match->squads);
    sw_free(match);
}
