/* The log of a match: frames, events, shots, routes, scent and drawings. It never affects play.
 * The sw_record functions do nothing for a match without a recording. */
#pragma once

#include "match/world/state.h"

/* Added to a recorded state while the agent leads its squad. */
#define SW_LEADER_BIT 0x80

/* What the cell under an agent is to a scent field. It may be both. */
enum { SW_SOURCE_BIT = 1, SW_BLOCKER_BIT = 2 };

/* What becomes of a team's knowledge of an agent. */
typedef enum sw_sighting { SW_LOST, SW_SEEN, SW_FORGOTTEN } sw_sighting;

/* The layouts of rows, as lists of X(type, column). They must need no padding. */
/* clang-format off */
#define SW_POSITION_ROW(X) X(float, x) X(float, y)
#define SW_HEALTH_ROW(X)   X(float, health)
#define SW_BYTE_ROW(X)     X(uint8_t, bits)
#define SW_CELL_ROW(X)     X(int16_t, x) X(int16_t, y)
#define SW_SHOT_ROW(X)     X(int32_t, tick) X(int32_t, agent) SW_POSITION_ROW(X)
#define SW_ROUTE_ROW(X)    X(int32_t, tick) X(int32_t, agent) X(int32_t, until) X(int32_t, length)
#define SW_SCENT_ROW(X)    X(int32_t, tick) X(int32_t, squad) X(int32_t, sources) X(int32_t, blockers)
#define SW_VALUE_ROW(X)    SW_CELL_ROW(X) X(float, value)
#define SW_DRAW_ROW(X) \
    X(int32_t, tick) X(int32_t, squad) X(int32_t, erases) X(int32_t, points) X(int32_t, cells)
#define SW_SCORE_ROW(X)    X(int32_t, tick) X(int32_t, zone) X(int32_t, team) X(int32_t, arrivals) X(int32_t, held)
#define SW_SIGHTING_ROW(X) X(int32_t, tick) X(int32_t, team) X(int32_t, agent) X(int32_t, seen)
#define SW_CHANGE_ROW(X)   X(int32_t, tick) SW_CELL_ROW(X) X(float, cost)
#define SW_POINTS_ROW(X)   X(int32_t, tick) X(int32_t, team) X(float, points)
#define SW_EVENT_ROW(X) \
    X(int32_t, tick) X(int32_t, kind) X(int32_t, agent) X(int32_t, other) X(float, value) SW_POSITION_ROW(X)

/* Each log is rows of one layout, and docs/reference/replay-files.md says what they mean.
 *
 *    enumerator           name          row */
#define SW_LOGS(X) \
    X(SW_LOG_POSITIONS,    positions,    SW_POSITION_ROW) \
    X(SW_LOG_HEALTH,       health,       SW_HEALTH_ROW) \
    X(SW_LOG_STATES,       states,       SW_BYTE_ROW) \
    X(SW_LOG_EVENTS,       events,       SW_EVENT_ROW) \
    X(SW_LOG_SHOTS,        shots,        SW_SHOT_ROW) \
    X(SW_LOG_ROUTES,       routes,       SW_ROUTE_ROW) \
    X(SW_LOG_ROUTE_CELLS,  route_cells,  SW_CELL_ROW) \
    X(SW_LOG_SCENTS,       scents,       SW_SCENT_ROW) \
    X(SW_LOG_SCENT_AGENTS, scent_agents, SW_BYTE_ROW) \
    X(SW_LOG_SCENT_CELLS,  scent_cells,  SW_CELL_ROW) \
    X(SW_LOG_DRAW_CALLS,   draw_calls,   SW_DRAW_ROW) \
    X(SW_LOG_LINE_POINTS,  line_points,  SW_POSITION_ROW) \
    X(SW_LOG_FIELD_CELLS,  field_cells,  SW_VALUE_ROW) \
    X(SW_LOG_SCORES,       scores,       SW_SCORE_ROW) \
    X(SW_LOG_SIGHTINGS,    sightings,    SW_SIGHTING_ROW) \
    X(SW_LOG_CHANGES,      changes,      SW_CHANGE_ROW) \
    X(SW_LOG_POINTS,       points,       SW_POINTS_ROW)
/* clang-format on */

typedef enum sw_log_kind { SW_LOGS(SW_ENUMERATOR) SW_LOG_COUNT } sw_log_kind;

typedef struct sw_log {
    unsigned char *bytes;
    size_t size, capacity;
} sw_log;

/* It starts as zeros, with a limit. */
struct sw_recording {
    sw_log logs[SW_LOG_COUNT];
    uint64_t limit, written; /* bytes, since the match began */
    bool incomplete;         /* a row was lost for want of room, so the logs must not be read */
};

/* Frees the logs, and leaves the recording ready for more. */
void sw_recording_clear(sw_recording *recording);

/* Makes room for all that one tick should log, so that a lack of memory shows between ticks. A tick that logs
 * more still loses nothing while memory lasts. SW_OVER_LIMIT once the limit has been passed. */
sw_status sw_record_reserve(sw_match *match);

void sw_record_event(sw_match *match, sw_event_kind kind, int32_t agent, int32_t other, float value);
void sw_record_route(sw_match *match, int32_t id, const int32_t *cells);
void sw_record_frame(sw_match *match);

/* A team's score in a zone has changed. */
void sw_record_score(sw_match *match, int32_t zone, int32_t team, sw_score score);
/* Rules have changed a cell, or a team's score. */
void sw_record_change(sw_match *match, int32_t cell);
void sw_record_points(sw_match *match, int32_t team);
/* An enemy or a neutral has come into a team's sight, has left it, or is forgotten. */
void sw_record_sighting(sw_match *match, int32_t team, int32_t id, sw_sighting seen);

/* The passable cells with which a squad's scent is about to be stepped, at most place_capacity of each.
 * Call it at most once a tick for a squad, before anyone has moved. Cells that agents stand on take the least
 * room if they come first, in the order of the agents' ids. */
void sw_record_scent(sw_match *match, const sw_squad *squad, const int32_t *sources, int32_t source_count,
                     const int32_t *blockers, int32_t blocker_count);

/* Drawings. A strategy may draw inside a tick, and a controller just before one. Either way the drawing
 * belongs to the frame that the strategy saw. All that a squad draws on one frame shows together, until it
 * draws on a later frame, erases, or dies. They need no GIL.
 *
 * `author` is the index of a squad. The rules come after the squads, and then each layer. What those draw
 * belongs to the frame that the tick ends in. */

/* Whether a drawing would be kept, and so is worth working out. */
static inline bool sw_is_recording(const sw_match *match) {
    return match->recording != NULL;
}

/* Takes away all that the author has drawn. Call it each time that a strategy which may draw is about to run:
 * one that then draws nothing shows nothing, and a run that failed and is repeated does not draw twice. */
void sw_record_erase(sw_match *match, int32_t author);

/* A line through positions, which may be off the map. One that is not finite leaves a gap. */
void sw_record_line(sw_match *match, int32_t author, const sw_vec *points, int32_t count);

/* A value for each of some cells of the map, in any order. Values that are not finite are
 * skipped. A squad has one field, so several calls add up (one for each row of the map, say), and a cell
 * keeps its last value. */
void sw_record_field(sw_match *match, int32_t author, const int32_t *cells, const float *values,
                     int32_t count);
