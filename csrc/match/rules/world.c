#include "match/rules/world.h"

#include "base/bits.h"
#include "match/phases.h"
#include "match/physics/bodies.h"
#include "match/record/metrics.h"
#include "match/record/recording.h"
#include "match/world/changing.h"
#include "match/world/placing.h"
#include "match/world/resources.h"

#include <string.h>

/* The most hits that can land between two calls. */
static size_t hit_capacity(const sw_match *match) {
    const sw_scenario *scenario = match->scenario;
    size_t ticks =
        (size_t)(scenario->rules.every < scenario->tick_limit ? scenario->rules.every : scenario->tick_limit);
    size_t count = (size_t)match->shot_capacity;
    SW_EACH_SQUAD(match, squad) {
        const sw_unit *unit = squad->unit;
        size_t strikes =
            unit->melee_damage > 0 ? ticks / (unit->melee_rest > 0 ? unit->melee_rest : 1) + 1 : 0;
        size_t shots =
            unit->shot_damage > 0 ? ticks / (unit->shot_reload > 0 ? unit->shot_reload : 1) + 1 : 0;
        count += (size_t)squad->plan->count * (strikes + shots);
    }
    return count;
}

void sw_rules_lay_out(sw_match *match, sw_arena *from) {
    const sw_scenario *scenario = match->scenario;
    match->rules = sw_take(from, 1, sizeof *match->rules);
    match->rules_state =
        sw_take(from, (size_t)match->agent_count * scenario->rules.state_columns, sizeof(double));
    match->layers = sw_take(from, scenario->layer_count * sw_map_area(match), sizeof(double));
    match->past_hits = sw_take(from, hit_capacity(match), sizeof(sw_hit));
}

static void destroy_draft(void *object) {
    sw_draft *draft = object;
    if (draft != NULL) {
        sw_free(draft->deeds.items);
        sw_free(draft->changes.items);
    }
    sw_free(draft);
}

/* A view of its own, whose arrays stay where they are. */
static sw_status create_world(sw_match *match) {
#define X(prefix, enumerator, name, type, dimensions) [enumerator] = (dimensions),
    int64_t columns[SW_VIEW_TICK] = {SW_WORLD_ARRAYS(X)};
#undef X
    const sw_scenario *scenario = match->scenario;
    columns[SW_WORLD_STATE] = scenario->rules.state_columns;
    sw_view *view = sw_new_array(match, 1, sizeof *view);
    sw_draft *draft = sw_own(match, sw_allocate(1, sizeof *draft), destroy_draft);
    SW_TRY(sw_memory_status(match));
    *view = (sw_view){.match = match, .draft = draft};
    for (int i = SW_WORLD_POSITIONS; i <= SW_HIT_DAMAGE; i++) {
        size_t rows = i >= SW_HIT_ATTACKERS ? hit_capacity(match) : (size_t)match->agent_count;
        view->arrays[i] =
            (sw_array){sw_new_array(match, rows * columns[i], sizeof(double)), (int64_t)rows, columns[i]};
    }
    draft->in_play = sw_new_array(match, match->agent_count, 1);
    draft->shielded = sw_new_array(match, match->agent_count, 1);
    draft->points = sw_new_array(match, scenario->team_count, sizeof(double));
    draft->layers = sw_new_array(match, scenario->layer_count * sw_map_area(match), sizeof(double));
    SW_TRY(sw_memory_status(match));
    view->arrays[SW_VIEW_LAYERS] =
        (sw_array){draft->layers, scenario->layer_count, (int64_t)sw_map_area(match)};
    view->arrays[SW_VIEW_CALLER] = (sw_array){view, 0, 0};
    for (int32_t id = 0; id < match->agent_count; id++) {
        ((double *)view->arrays[SW_WORLD_RADII].data)[id] = sw_squad_of(match, id)->unit->radius;
        ((int64_t *)view->arrays[SW_WORLD_SQUADS].data)[id] = match->agents.squad[id];
    }
    match->world_view = view;
    return SW_OK;
}

static size_t state_size(const sw_match *match) {
    return (size_t)match->agent_count * match->scenario->rules.state_columns * sizeof(double);
}

sw_status sw_world_fill(sw_view *view) {
    const sw_match *match = view->match;
    const sw_agents agents = match->agents;
    sw_array *arrays = view->arrays;
    sw_draft *draft = view->draft;
    double *restrict positions = arrays[SW_WORLD_POSITIONS].data, *restrict velocities =
                                                                      arrays[SW_WORLD_VELOCITIES].data;
    double *restrict speeds = arrays[SW_WORLD_SPEEDS].data, *restrict actions = arrays[SW_WORLD_ACTIONS].data;
    uint8_t *restrict in_play = draft->in_play, *restrict shielded = draft->shielded;
    for (ptrdiff_t id = 0, count = match->agent_count, tick = match->now->tick; id < count; id++) {
        bool alive = agents.health[id] > 0;
        in_play[id] = alive;
        positions[2 * id] = agents.x[id];
        positions[2 * id + 1] = agents.y[id];
        velocities[2 * id] = alive ? agents.vx[id] : 0;
        velocities[2 * id + 1] = alive ? agents.vy[id] : 0;
        speeds[id] = agents.speed[id];
        actions[id] = alive ? agents.action[id] : 0;
        shielded[id] = tick <= agents.safe_until[id];
    }
    memcpy(arrays[SW_WORLD_HEALTH].data, agents.health, (size_t)match->agent_count * sizeof(double));
    memcpy(arrays[SW_WORLD_STATE].data, match->rules_state, state_size(match));
    int32_t hits = match->now->past_hit_count;
    for (int32_t i = 0; i < hits; i++) {
        ((int64_t *)arrays[SW_HIT_ATTACKERS].data)[i] = match->past_hits[i].attacker;
        ((int64_t *)arrays[SW_HIT_VICTIMS].data)[i] = match->past_hits[i].victim;
        ((double *)arrays[SW_HIT_DAMAGE].data)[i] = match->past_hits[i].damage;
    }
    arrays[SW_HIT_ATTACKERS].rows = arrays[SW_HIT_VICTIMS].rows = arrays[SW_HIT_DAMAGE].rows = hits;
    arrays[SW_VIEW_TICK].rows = sw_ticks_played(match);
    for (int32_t team = 0; team < match->scenario->team_count; team++) {
        draft->points[team] = match->teams[team].points;
    }
    draft->deeds.count = draft->changes.count = 0;
    draft->opened_layers = 0;
    draft->ends = false;
    return SW_OK;
}

static void move_to_draft(const sw_view *view, int32_t id) {
    const sw_match *match = view->match;
    const double *position = (const double *)view->arrays[SW_WORLD_POSITIONS].data + 2 * (ptrdiff_t)id;
    const double far = 2 * SW_GRID_MAX_SIDE;
    sw_squad *squad = sw_squad_of(match, id);
    sw_put_on_floor(
        squad, id,
        (sw_vec){(float)fmax(fmin(position[0], far), -far), (float)fmax(fmin(position[1], far), -far)});
    match->agents.route[id].from_cell = 0;
    sw_count_visit(squad, id, match->agents.cell[id]);
}

/* Returns whether anyone died or came back. */
static bool do_deeds(const sw_view *view) {
    sw_match *match = view->match;
    const sw_deed *deeds = view->draft->deeds.items;
    bool any = false;
    for (const sw_deed *deed = deeds; view->draft->deeds.count > 0 && deed < deeds + view->draft->deeds.count;
         deed++) {
        sw_squad *squad = sw_squad_of(match, deed->agent);
        if (deed->kind == SW_EVENT_SPAWN) {
            move_to_draft(view, deed->agent);
            sw_revive(squad, deed->agent);
        } else {
            sw_credit_hit(match, &(sw_hit){deed->attacker, deed->agent, (float)deed->dealt}, deed->dealt);
            match->agents.safe_until[deed->agent] = match->now->tick + squad->unit->invulnerable;
        }
        if (deed->kind == SW_EVENT_KILL) {
            match->agents.health[deed->agent] = 0;
            sw_note_kill(match, deed->attacker, deed->agent);
        }
        any |= deed->kind != SW_EVENT_HIT;
    }
    return any;
}

static void take_agents(const sw_view *view) {
    sw_match *match = view->match;
    const sw_agents agents = match->agents;
    const double *positions = view->arrays[SW_WORLD_POSITIONS].data,
                 *health = view->arrays[SW_WORLD_HEALTH].data;
    const double *speeds = view->arrays[SW_WORLD_SPEEDS].data;
    bool lives_change = do_deeds(view), speeds_change = false;
    for (ptrdiff_t id = 0, count = match->agent_count; id < count; id++) {
        speeds_change |= agents.speed[id] != (float)speeds[id];
        agents.speed[id] = (float)speeds[id];
        if (agents.health[id] == 0) {
            continue;
        }
        if (positions[2 * id] != agents.x[id] || positions[2 * id + 1] != agents.y[id]) {
            move_to_draft(view, (int32_t)id);
        }
        agents.health[id] = health[id] < SW_LEAST_HEALTH ? 0
                            : health[id] < SW_MAX_HEALTH ? health[id]
                                                         : SW_MAX_HEALTH;
        if (agents.health[id] == 0) {
            sw_note_kill(match, SW_NOBODY, (int32_t)id);
            lives_change = true;
        }
    }
    if (speeds_change) {
        sw_take_speeds(match);
    }
    for (sw_squad *squad = match->squads; lives_change && squad < match->squads + match->squad_count;
         squad++) {
        if (match->now->tick > squad->plan->enter) {
            sw_list_living(squad);
        }
    }
}

static void take_the_rest(const sw_view *view) {
    sw_match *match = view->match;
    const sw_draft *draft = view->draft;
    ptrdiff_t columns = match->scenario->rules.state_columns;
    memcpy(match->rules_state, view->arrays[SW_WORLD_STATE].data, state_size(match));
    for (int32_t id = 0; columns > 0 && id < match->agent_count; id++) {
        match->agents.mark[id] = match->rules_state[id * columns];
    }
    size_t area = sw_map_area(match);
    for (uint32_t opened = draft->opened_layers; opened != 0; opened &= opened - 1) {
        int index = sw_trailing_zeros(opened);
        if (memcmp(match->layers + index * area, draft->layers + index * area, area * sizeof(double)) !=
            0) { /* NOLINT(bugprone-suspicious-memory-comparison) */
            memcpy(match->layers + index * area, draft->layers + index * area, area * sizeof(double));
            match->rules->changed_layers |= 1U << index;
        }
    }
    for (int32_t team = 0; team < match->scenario->team_count; team++) {
        if (match->teams[team].points != draft->points[team]) {
            match->teams[team].points = draft->points[team];
            sw_record_points(match, team);
        }
    }
    if (draft->ends) {
        match->now->outcome = draft->winner == SW_NOBODY ? SW_DRAW : SW_WIN;
        match->now->winner = draft->winner;
        match->now->reason = SW_BY_RULES;
    }
    match->rules->random = view->random;
    match->now->past_hit_count = 0;
}

sw_status sw_apply_rules(sw_match *match, const sw_controller *controller) {
    int32_t tick = sw_ticks_played(match), every = match->scenario->rules.every;
    if (tick % every != 0) {
        return SW_OK;
    }
    if (tick == 0) {
        match->rules->random = sw_random_stream(match->now->seed, SW_CONTROLLER_STREAM);
    }
    SW_TRY(match->world_view == NULL ? create_world(match) : SW_OK);
    sw_view *view = match->world_view;
    SW_TRY(sw_begin_call(view));
    SW_TRY(controller->decide(controller->context, view));
    take_agents(view);
    take_the_rest(view);
    sw_status status = sw_change_terrain(match, view->draft->changes.items, view->draft->changes.count);
    match->stopped = status != SW_OK;
    return status;
}

static uint64_t hash_doubles(uint64_t hash, const double *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        hash = sw_hash_word(hash, sw_double_bits(values[i]));
    }
    return hash;
}

uint64_t sw_hash_rules(const sw_match *match, uint64_t hash) {
    hash = sw_hash_word(sw_hash_word(hash, match->now->revision), match->rules->random.state);
    for (int32_t id = 0; id < match->agent_count; id++) {
        hash = sw_hash_word(hash, sw_float_bits(match->agents.speed[id]));
    }
    for (int32_t team = 0; team < match->scenario->team_count; team++) {
        hash = hash_doubles(hash, &match->teams[team].points, 1);
    }
    hash = hash_doubles(hash, match->rules_state, state_size(match) / sizeof(double));
    return hash_doubles(hash, match->layers, match->scenario->layer_count * sw_map_area(match));
}

const sw_zone *sw_zone_called(const sw_match *match, uint64_t name) {
    for (int32_t i = 0; i < match->scenario->zone_count; i++) {
        if (match->scenario->zones[i].name == name) {
            return &match->scenario->zones[i];
        }
    }
    return NULL;
}
