#include "match/recording.h"

#include "base/memory.h"
#include "match/blocks.h"

#include <string.h>

#define LEADER_BIT 0x80
/* Slower than this share of full speed shows as idle. */
#define IDLE_PACE 0.1F

typedef struct event_row {
    int32_t tick, kind, agent, other;
    float value;
    sw_vec position;
} event_row;

typedef struct shot_row {
    int32_t tick, agent;
    sw_vec position;
} shot_row;

typedef struct route_row {
    int32_t tick, agent, until, length;
} route_row;

void sw_recording_clear(sw_recording *recording) {
    for (int i = 0; i < SW_LOG_COUNT; i++) {
        sw_free(recording->logs[i].bytes);
        recording->logs[i] = (sw_log){0};
    }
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

sw_status sw_record_reserve(sw_match *match) {
    sw_recording *recording = match->recording;
    if (recording == NULL) {
        return SW_OK;
    }
    if (recording->written > recording->limit) {
        return SW_OVER_LIMIT;
    }
    size_t agents = (size_t)match->agent_count, shots = (size_t)match->shot_capacity, route_cells = 0;
    SW_EACH_SQUAD(match, squad) {
        route_cells += (size_t)squad->plan->count * squad->route_capacity;
    }
    /* An agent may get a message, shoot, strike, die and change state, and plan a route and a detour. */
    const size_t most[SW_LOG_COUNT] = {
        [SW_LOG_POSITIONS] = agents * sizeof(sw_vec),
        [SW_LOG_HEALTH] = agents * sizeof(float),
        [SW_LOG_STATES] = agents,
        [SW_LOG_EVENTS] = (5 * agents + shots + match->squad_count + 1) * sizeof(event_row),
        [SW_LOG_SHOTS] = shots * sizeof(shot_row),
        [SW_LOG_ROUTES] = 2 * agents * sizeof(route_row),
        [SW_LOG_ROUTE_CELLS] = 2 * route_cells * sizeof(int16_t[2]),
    };
    for (int i = 0; i < SW_LOG_COUNT; i++) {
        SW_TRY(make_room(&recording->logs[i], most[i], match->caller_interrupt));
    }
    return SW_OK;
}

static void append(sw_match *match, sw_log_kind kind, const void *row, size_t size) {
    sw_log *log = &match->recording->logs[kind];
    memcpy(log->bytes + log->size, row, size);
    log->size += size;
    match->recording->written += size;
}

void sw_record_event(sw_match *match, sw_event_kind kind, int32_t agent, int32_t other, float value) {
    if (match->recording != NULL) {
        int32_t at = kind == SW_EVENT_HIT || kind == SW_EVENT_KILL ? other : agent;
        sw_vec position = at == SW_NOBODY ? (sw_vec){NAN, NAN} : sw_position(match, at);
        event_row row = {match->now->tick, kind, agent, other, value, position};
        append(match, SW_LOG_EVENTS, &row, sizeof row);
    }
}

void sw_record_route(sw_match *match, int32_t id, const int32_t *cells) {
    if (match->recording == NULL) {
        return;
    }
    const sw_route *route = &match->agents.route[id];
    route_row row = {match->now->tick, id, route->until, route->length};
    append(match, SW_LOG_ROUTES, &row, sizeof row);
    for (int32_t i = 0; i < route->length; i++) {
        int16_t cell[2] = {(int16_t)sw_grid_x(match->grid, cells[i]),
                           (int16_t)sw_grid_y(match->grid, cells[i])};
        append(match, SW_LOG_ROUTE_CELLS, cell, sizeof cell);
    }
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
    sw_vec position = {NAN, NAN};
    float health = NAN;
    uint8_t state = SW_IDLE;
    if (sw_is_alive(match, id)) {
        position = sw_position(match, id);
        health = match->agents.health[id];
        state = state_of(match, id);
        if (state != match->agents.shown[id]) {
            match->agents.shown[id] = state;
            sw_record_event(match, SW_EVENT_STATE, id, SW_NOBODY, state);
        }
        state |= id == sw_squad_of(match, id)->state->leader ? LEADER_BIT : 0;
    }
    append(match, SW_LOG_POSITIONS, &position, sizeof position);
    append(match, SW_LOG_HEALTH, &health, sizeof health);
    append(match, SW_LOG_STATES, &state, sizeof state);
}

void sw_record_frame(sw_match *match) {
    if (match->recording == NULL) {
        return;
    }
    for (int32_t id = 0; id < match->agent_count; id++) {
        record_agent(match, id);
    }
    for (int32_t i = 0; i < match->now->shot_count; i++) {
        shot_row row = {match->now->tick, match->shots[i].shooter, match->shots[i].position};
        append(match, SW_LOG_SHOTS, &row, sizeof row);
    }
    if (match->now->outcome != SW_PLAYING) {
        sw_record_event(match, SW_EVENT_END, SW_NOBODY, SW_NOBODY, (float)match->now->outcome);
    }
}
