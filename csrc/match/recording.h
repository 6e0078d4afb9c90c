/* The log of a match: frames, events, shots and routes. It grows between ticks, and never affects play.
 * The sw_record functions do nothing for a match without a recording. */
#pragma once

#include "match/state.h"

typedef enum sw_event_kind {
    SW_EVENT_SPAWN,
    SW_EVENT_SHOT,
    SW_EVENT_HIT,
    SW_EVENT_KILL,
    SW_EVENT_STATE,
    SW_EVENT_MESSAGE,
    SW_EVENT_END,
} sw_event_kind;

/* Each log is rows of one layout, which swarmai/_match/recorder.py names. */
typedef enum sw_log_kind {
    SW_LOG_POSITIONS,
    SW_LOG_HEALTH,
    SW_LOG_STATES,
    SW_LOG_EVENTS,
    SW_LOG_SHOTS,
    SW_LOG_ROUTES,
    SW_LOG_ROUTE_CELLS,
    SW_LOG_COUNT,
} sw_log_kind;

typedef struct sw_log {
    unsigned char *bytes;
    size_t size, capacity;
} sw_log;

/* It starts as zeros, with a limit. */
struct sw_recording {
    sw_log logs[SW_LOG_COUNT];
    uint64_t limit, written; /* bytes, since the match began */
};

/* Frees the logs, and leaves the recording ready for more. */
void sw_recording_clear(sw_recording *recording);

/* Makes room for all that one tick can log. SW_OVER_LIMIT once the limit has been passed. */
sw_status sw_record_reserve(sw_match *match);

void sw_record_event(sw_match *match, sw_event_kind kind, int32_t agent, int32_t other, float value);
void sw_record_route(sw_match *match, int32_t id, const int32_t *cells);
void sw_record_frame(sw_match *match);
