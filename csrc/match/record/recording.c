#include "match/record/recording.h"

#include "base/memory.h"
#include "match/world/blocks.h"
#include "match/world/terrain.h"

#include <string.h>

/* Slower than this share of full speed shows as idle. */
#define IDLE_PACE 0.1F

/* A struct for each log's row, such as events_row. */
#define MEMBER(type, name) type name;
#define PLUS_SIZE(type, name) +sizeof(type) /* NOLINT(bugprone-macro-parentheses) */
#define X(enumerator, name, ROW)                                                                             \
    typedef struct name##_row {                                                                              \
        ROW(MEMBER)                                                                                          \
    } name##_row;                                                                                            \
    _Static_assert(sizeof(name##_row) == 0 ROW(PLUS_SIZE), "Python reads the rows without padding");
SW_LOGS(X)
#undef X

static const size_t ROW_SIZES[SW_LOG_COUNT] = {
#define X(enumerator, name, ROW) sizeof(name##_row),
    SW_LOGS(X)
#undef X
};

void sw_recording_clear(sw_recording *recording) {
    for (int i = 0; i < SW_LOG_COUNT; i++) {
        sw_free(recording->logs[i].bytes);
        recording->logs[i] = (sw_log){0};
    }
    recording->incomplete = false;
}

static sw_status make_room(sw_log *log, size_t more, const sw_interrupt *interrupt) {
    if (log->bytes != NULL && log->capacity - log->size >= more) {
        return SW_OK;
    }
    size_t capacity = 2 * log->size + more + 4096;
    unsigned char *bytes = sw_allocate(capacity, 1);
    if (bytes == NULL) {
        return SW_NO_MEMORY;
    }
    if (sw_block_copy(bytes, log->bytes, log->size, interrupt) != SW_OK) {
        sw_free(bytes);
        return SW_INTERRUPTED;
    }
    sw_free(log->bytes);
    log->bytes = bytes;
    log->capacity = capacity;
    return SW_OK;
}

static size_t max_events_a_tick(const sw_match *match) {
    size_t agents = (size_t)match->agent_count, shots = (size_t)match->shot_capacity, count = 0;
#define X(enumerator, name, per_agent, per_shot, per_squad)                                                  \
    count += agents * (per_agent) + shots * (per_shot) + (size_t)match->squad_count * (per_squad);
    SW_EVENT_KINDS(X)
#undef X
    return count;
}

sw_status sw_record_reserve(sw_match *match) {
    sw_recording *recording = match->recording;
    if (recording == NULL) {
        return SW_OK;
    }
    if (recording->written > recording->limit) {
        return SW_OVER_LIMIT;
    }
    size_t agents = (size_t)match->agent_count, route_cells = 0, fields = 0;
    SW_EACH_SQUAD(match, squad) {
        route_cells += (size_t)squad->plan->count * squad->route_capacity;
        fields += squad->scent != NULL;
    }
    const size_t max_rows[SW_LOG_COUNT] = {
        [SW_LOG_POSITIONS] = agents,
        [SW_LOG_HEALTH] = agents,
        [SW_LOG_STATES] = agents,
        [SW_LOG_EVENTS] = max_events_a_tick(match),
        [SW_LOG_SHOTS] = (size_t)match->shot_capacity,
        [SW_LOG_ROUTES] = 2 * agents, /* a route and a detour */
        [SW_LOG_ROUTE_CELLS] = 2 * route_cells,
        [SW_LOG_SCENTS] = fields,
        [SW_LOG_SCENT_AGENTS] = fields * agents,
        [SW_LOG_SCENT_CELLS] = fields * (agents + match->place_capacity),
        [SW_LOG_DRAW_CALLS] = 2 * (size_t)match->squad_count,
    };
    for (int i = 0; i < SW_LOG_COUNT; i++) {
        SW_TRY(make_room(&recording->logs[i], max_rows[i] * ROW_SIZES[i], match->caller_interrupt));
    }
    return SW_OK;
}

static inline void append(sw_match *match, sw_log_kind kind, const void *row) {
    sw_recording *recording = match->recording;
    sw_log *log = &recording->logs[kind];
    size_t size = ROW_SIZES[kind];
    if (log->capacity - log->size < size && make_room(log, size, NULL) != SW_OK) {
        recording->incomplete = true;
        return;
    }
    memcpy(log->bytes + log->size, row, size);
    log->size += size;
    recording->written += size;
}

static void append_cells(sw_match *match, sw_log_kind kind, const int32_t *cells, int32_t first,
                         int32_t end) {
    for (int32_t i = first; i < end; i++) {
        route_cells_row row = {(int16_t)sw_grid_x(match->grid, cells[i]),
                               (int16_t)sw_grid_y(match->grid, cells[i])};
        append(match, kind, &row);
    }
}

void sw_record_event(sw_match *match, sw_event_kind kind, int32_t agent, int32_t other, float value) {
    if (match->recording != NULL) {
        int32_t at = kind == SW_EVENT_HIT || kind == SW_EVENT_KILL ? other : agent;
        sw_vec position = at == SW_NOBODY ? (sw_vec){NAN, NAN} : sw_position(match, at);
        events_row row = {match->now->tick, kind, agent, other, value, position.x, position.y};
        append(match, SW_LOG_EVENTS, &row);
    }
}

void sw_record_route(sw_match *match, int32_t id, const int32_t *cells) {
    if (match->recording == NULL) {
        return;
    }
    const sw_route *route = &match->agents.route[id];
    routes_row row = {match->now->tick, id, route->until, route->length};
    append(match, SW_LOG_ROUTES, &row);
    append_cells(match, SW_LOG_ROUTE_CELLS, cells, 0, route->length);
}

void sw_record_score(sw_match *match, int32_t zone, int32_t team, sw_score score) {
    if (match->recording != NULL) {
        append(match, SW_LOG_SCORES, &(scores_row){match->now->tick, zone, team, score.arrivals, score.held});
    }
}

void sw_record_change(sw_match *match, int32_t cell) {
    const sw_grid *grid = match->grid;
    if (match->recording != NULL) {
        double cost = !sw_is_passable(grid, cell) ? 0 : grid->cost == NULL ? 1 : grid->cost[cell];
        changes_row row = {match->now->tick, (int16_t)sw_grid_x(grid, cell), (int16_t)sw_grid_y(grid, cell),
                           (float)cost};
        append(match, SW_LOG_CHANGES, &row);
    }
}

void sw_record_points(sw_match *match, int32_t team) {
    if (match->recording != NULL) {
        append(match, SW_LOG_POINTS, &(points_row){match->now->tick, team, (float)match->teams[team].points});
    }
}

void sw_record_sighting(sw_match *match, int32_t team, int32_t id, sw_sighting seen) {
    if (match->recording != NULL && team < match->scenario->team_count) {
        append(match, SW_LOG_SIGHTINGS, &(sightings_row){match->now->tick, team, id, seen});
    }
}

/* Most of the cells have an agent on them, whose position the last frame holds. A bit for that agent then
 * stands for the cell, and only the cells that are left over are written out. */
void sw_record_scent(sw_match *match, const sw_squad *squad, const int32_t *sources, int32_t source_count,
                     const int32_t *blockers, int32_t blocker_count) {
    if (match->recording == NULL) {
        return;
    }
    int32_t source = 0, blocker = 0;
    for (int32_t id = 0; id < match->agent_count; id++) {
        int32_t cell = sw_is_alive(match, id) ? sw_cell_at(match->grid, sw_position(match, id)) : -1;
        bool emits = source < source_count && sources[source] == cell;
        bool blocks = blocker < blocker_count && blockers[blocker] == cell;
        source += emits;
        blocker += blocks;
        scent_agents_row row = {(emits ? SW_SOURCE_BIT : 0) | (blocks ? SW_BLOCKER_BIT : 0)};
        append(match, SW_LOG_SCENT_AGENTS, &row);
    }
    scents_row row = {match->now->tick, sw_index_of(squad), source_count - source, blocker_count - blocker};
    append(match, SW_LOG_SCENTS, &row);
    append_cells(match, SW_LOG_SCENT_CELLS, sources, source, source_count);
    append_cells(match, SW_LOG_SCENT_CELLS, blockers, blocker, blocker_count);
}

static void append_call(sw_match *match, int32_t author, draw_calls_row row) {
    row.tick = author < match->squad_count ? sw_ticks_played(match) : match->now->tick;
    row.squad = author;
    sw_log *log = &match->recording->logs[SW_LOG_DRAW_CALLS];
    draw_calls_row *last = log->size > 0 ? (draw_calls_row *)(void *)(log->bytes + log->size) - 1 : NULL;
    if (last != NULL && !row.erases && last->tick == row.tick && last->squad == row.squad) {
        bool fits = row.points <= INT32_MAX - last->points && row.cells <= INT32_MAX - last->cells;
        match->recording->incomplete |= !fits;
        last->points += fits ? row.points : 0;
        last->cells += fits ? row.cells : 0;
    } else {
        append(match, SW_LOG_DRAW_CALLS, &row);
    }
}

void sw_record_erase(sw_match *match, int32_t author) {
    if (match->recording != NULL) {
        append_call(match, author, (draw_calls_row){.erases = true});
    }
}

void sw_record_line(sw_match *match, int32_t author, const sw_vec *points, int32_t count) {
    if (match->recording == NULL) {
        return;
    }
    /* A gap ends the line, and so parts it from the next. */
    for (int32_t i = 0; i <= count; i++) {
        bool gap = i == count || !isfinite(points[i].x) || !isfinite(points[i].y);
        line_points_row row = {gap ? NAN : points[i].x, gap ? NAN : points[i].y};
        append(match, SW_LOG_LINE_POINTS, &row);
    }
    append_call(match, author, (draw_calls_row){.points = count + 1});
}

void sw_record_field(sw_match *match, int32_t author, const int32_t *cells, const float *values,
                     int32_t count) {
    if (match->recording == NULL) {
        return;
    }
    const sw_grid *grid = match->grid;
    int32_t length = 0;
    for (int32_t i = 0; i < count; i++) {
        if (isfinite(values[i])) {
            field_cells_row row = {(int16_t)sw_grid_x(grid, cells[i]), (int16_t)sw_grid_y(grid, cells[i]),
                                   values[i]};
            append(match, SW_LOG_FIELD_CELLS, &row);
            length++;
        }
    }
    append_call(match, author, (draw_calls_row){.cells = length});
}

/* Idle and move change nothing in play, so they are worked out only here. */
static sw_agent_state state_of(const sw_match *match, int32_t id) {
    const sw_agents *agents = &match->agents;
    int32_t tick = match->now->tick;
    if (agents->jumping[id]) {
        return SW_JUMP;
    }
    if (agents->stance[id] != SW_IDLE) {
        return agents->stance[id];
    }
    if (agents->engaged[id] || tick < agents->rested_at[id] || tick < agents->loaded_at[id]) {
        return SW_ATTACK;
    }
    return sw_length(sw_velocity(match, id)) > IDLE_PACE * sw_squad_of(match, id)->unit->speed ? SW_MOVE
                                                                                               : SW_IDLE;
}

static void record_agent(sw_match *match, int32_t id) {
    positions_row position = {NAN, NAN};
    float health = NAN;
    uint8_t state = SW_IDLE;
    if (sw_is_alive(match, id)) {
        position = (positions_row){match->agents.x[id], match->agents.y[id]};
        health = (float)match->agents.health[id];
        state = state_of(match, id);
        if (state != match->agents.shown[id]) {
            match->agents.shown[id] = state;
            sw_record_event(match, SW_EVENT_STATE, id, SW_NOBODY, state);
        }
        int32_t target = sw_is_alive(match, match->agents.target[id]) ? match->agents.target[id] : SW_NOBODY;
        if (target != match->agents.shown_target[id]) {
            match->agents.shown_target[id] = target;
            sw_record_event(match, SW_EVENT_AIM, id, target, 0);
        }
        state |= id == sw_squad_of(match, id)->state->leader ? SW_LEADER_BIT : 0;
    }
    append(match, SW_LOG_POSITIONS, &position);
    append(match, SW_LOG_HEALTH, &health);
    append(match, SW_LOG_STATES, &state);
}

void sw_record_frame(sw_match *match) {
    if (match->recording == NULL) {
        return;
    }
    for (int32_t id = 0; id < match->agent_count; id++) {
        record_agent(match, id);
    }
    for (int32_t i = 0; i < match->now->shot_count; i++) {
        const sw_shot *shot = &match->shots[i];
        shots_row row = {match->now->tick, shot->shooter, shot->position.x, shot->position.y};
        append(match, SW_LOG_SHOTS, &row);
    }
    if (match->now->outcome != SW_PLAYING) {
        sw_record_event(match, SW_EVENT_END, SW_NOBODY, SW_NOBODY, (float)match->now->outcome);
    }
}
