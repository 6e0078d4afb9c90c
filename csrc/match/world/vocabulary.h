/* The enums that Python knows by name. Each is declared once, as a list of X(enumerator, name, ...).
 *
 * Replays store these numbers, so add to the end of a list and never reorder one. */
#pragma once

#define SW_ENUMERATOR(enumerator, ...) enumerator,

#define SW_OUTCOMES(X)                                                                                       \
    X(SW_WIN, "win")                                                                                         \
    X(SW_DRAW, "draw")                                                                                       \
    X(SW_TIMEOUT, "timeout")

typedef enum sw_outcome { SW_PLAYING = -1, SW_OUTCOMES(SW_ENUMERATOR) } sw_outcome;

/* Why a match ended. */
#define SW_REASONS(X)                                                                                        \
    X(SW_BY_SURVIVAL, "survival")                                                                            \
    X(SW_BY_VITAL, "vital")                                                                                  \
    X(SW_BY_ARRIVALS, "arrivals")                                                                            \
    X(SW_BY_HOLD, "hold")                                                                                    \
    X(SW_BY_TIME, "time")                                                                                    \
    X(SW_BY_SCORE, "score")                                                                                  \
    X(SW_BY_RULES, "rules")

typedef enum sw_reason { SW_NO_REASON = -1, SW_REASONS(SW_ENUMERATOR) } sw_reason;

#define SW_AGENT_STATES(X)                                                                                   \
    X(SW_IDLE, "idle")                                                                                       \
    X(SW_MOVE, "move")                                                                                       \
    X(SW_ATTACK, "attack")                                                                                   \
    X(SW_JUMP, "jump")                                                                                       \
    X(SW_AGGRESSIVE_IDLE, "aggressive_idle")                                                                 \
    X(SW_FLEE, "flee")

typedef enum sw_agent_state { SW_AGENT_STATES(SW_ENUMERATOR) } sw_agent_state;

#define SW_MESSAGE_KINDS(X)                                                                                  \
    X(SW_VOLLEY, "volley")                                                                                   \
    X(SW_RESUME, "resume")

typedef enum sw_message_kind { SW_MESSAGE_KINDS(SW_ENUMERATOR) } sw_message_kind;

/* What a fuzzy decision may take as input, each from 0 to 1. */
#define SW_CUES(X)                                                                                           \
    X(SW_CUE_DISTANCE, "distance")                                                                           \
    X(SW_CUE_HEALTH, "health")                                                                               \
    X(SW_CUE_AGGRESSION, "aggression")                                                                       \
    X(SW_CUE_OWN_HEALTH, "own_health")

typedef enum sw_cue { SW_CUES(SW_ENUMERATOR) SW_CUE_COUNT } sw_cue;

/* The numbers say how many such events one tick can have, for each agent, shot in flight and squad. */
/* clang-format off */
/*    enumerator        name       agent shot squad */
#define SW_EVENT_KINDS(X) \
    X(SW_EVENT_SPAWN,   "spawn",   1,    0,   0) \
    X(SW_EVENT_SHOT,    "shot",    1,    0,   0) \
    X(SW_EVENT_HIT,     "hit",     1,    1,   0) \
    X(SW_EVENT_KILL,    "kill",    1,    0,   0) \
    X(SW_EVENT_STATE,   "state",   1,    0,   0) \
    X(SW_EVENT_MESSAGE, "message", 1,    0,   1) \
    X(SW_EVENT_END,     "end",     0,    0,   1) \
    X(SW_EVENT_AIM,     "aim",     1,    0,   0)
/* clang-format on */

typedef enum sw_event_kind { SW_EVENT_KINDS(SW_ENUMERATOR) } sw_event_kind;
