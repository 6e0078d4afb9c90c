/* Every numeric parameter of a unit, declared once. The struct below, the checks on scenario files and the
 * manual's table all derive from this list. A strategy's own parameters are in its file.
 *
 * Kinds: REAL and WHOLE are stored as given; TICKS is given in seconds and stored in whole ticks; FLAG is
 * true or false; SHAPE is an sw_formation. Distances are in cells. A weight of 1 pulls as hard as the
 * strategy, and 0 switches off. */
#pragma once

#include "base/status.h"

#include <stdint.h>

#define SW_TICKS_PER_SECOND 30

/* clang-format off */
/*    field                key                        kind   default  min    max */
#define SW_UNIT_PARAMETERS(X) \
    X(radius,              "radius",                  REAL,  0.3,     0.05,  8,    "Radius of the body. Up to 0.75 it fits every corridor. A larger one stays out of gaps narrower than itself, and does not leap.") \
    X(solid,               "solid",                   FLAG,  1,       0,     1,    "Whether it collides with other solid bodies. Walls stop it either way.") \
    X(mass,                "mass",                    REAL,  1,       1e-6,  1e9,  "Of two friends that press together, the lighter gives way more. By default it is the square of the radius over 0.3.") \
    X(speed,               "speed",                   REAL,  3,       0,     240,  "Full speed, in cells a second.") \
    X(health,              "health",                  REAL,  20,      1e-3,  1e9,  "Life at the start.") \
    X(invulnerable,        "invulnerable",            TICKS, 0,       0,     1e6,  "Seconds without harm after a hit. Of hits in one tick, only the hardest then counts.") \
    X(sight,               "sight",                   REAL,  10,      0,     1000, "How far the unit sees, and how far its shots fly.") \
    X(engage,              "engage",                  REAL,  1.5,     0,     1000, "A hunter leaves its route for an enemy this near, if the straight way is open.") \
    X(standoff,            "standoff",                REAL,  0,       0,     1000, "A hunter that shoots stops this far from a target that it sees.") \
    X(smoothing,           "smoothing",               WHOLE, 0,       0,     30,   "Ticks over which steering is averaged.") \
    X(jump,                "jump",                    REAL,  0,       0,     32,   "The widest chasm that the unit leaps.") \
    X(melee_damage,        "melee.damage",            REAL,  0,       0,     1e9,  "Damage of a strike on a touching enemy.") \
    X(melee_windup,        "melee.windup",            TICKS, 0.3,     0,     1e6,  "The longest wind-up, in seconds of contact. Each is drawn evenly from 0 to this.") \
    X(melee_rest,          "melee.rest",              TICKS, 0.5,     0,     1e6,  "Seconds of rest after a strike.") \
    X(shot_damage,         "shot.damage",             REAL,  0,       0,     1e9,  "Damage of a shot. Shots pass friends and chasms.") \
    X(shot_speed,          "shot.speed",              REAL,  12,      0.1,   3000, "Speed of a shot, in cells a second.") \
    X(shot_reload,         "shot.reload",             TICKS, 0.67,    0,     1e6,  "Seconds between shots.") \
    X(shot_pause,          "shot.pause",              TICKS, 0,       0,     1e6,  "Seconds for which the unit stands still to fire.") \
    X(volley_delay,        "shot.volley",             TICKS, 0,       0,     1e6,  "If not 0, the squad fires only on its leader's order, which takes this many seconds.") \
    X(target_interval,     "target.interval",         TICKS, 0.1,     0,     1e6,  "Seconds between choices of target and of attack.") \
    X(flock_radius,        "flock.radius",            REAL,  3,       0.01,  1000, "Squad mates this near are neighbours.") \
    X(separation_radius,   "flock.separation_radius", REAL,  0.8,     0,     1000, "Neighbours this near push each other apart.") \
    X(cohesion,            "flock.cohesion",          REAL,  0,       0,     100,  "Weight of the mean offset to the neighbours.") \
    X(alignment,           "flock.alignment",         REAL,  0,       0,     100,  "Weight of the neighbours' mean velocity, as a share of full speed.") \
    X(separation,          "flock.separation",        REAL,  0,       0,     100,  "Weight of the push, which grows as one over the distance.") \
    X(max_neighbors,       "flock.max_neighbors",     WHOLE, 0,       0,     1e6,  "The most neighbours that count; 0 for all.") \
    X(wander,              "wander.weight",           REAL,  0,       0,     100,  "Weight of the pull to a drifting point on a circle ahead.") \
    X(wander_distance,     "wander.distance",         REAL,  0.5,     0,     100,  "How far ahead that circle is, in radii. Further gives gentler turns.") \
    X(wander_drift,        "wander.drift",            REAL,  0.5,     0,     10,   "About the most that the point drifts in a tick, in radians.") \
    X(dodge,               "dodge.weight",            REAL,  0,       0,     100,  "Weight of the step aside from a shot that would hit. A unit that strikes does not dodge within 1.5 cells of an enemy.") \
    X(dodge_time,          "dodge.time",              TICKS, 0.35,    0,     10,   "It dodges a shot that will reach it within this many seconds.") \
    X(pursuit,             "pursuit.weight",          REAL,  0,       0,     2,    "How much to lead a moving enemy in charges, flight, A* goals and shots: 1 aims where it will be.") \
    X(pursuit_horizon,     "pursuit.horizon",         REAL,  2,       0,     60,   "The most seconds to look ahead.") \
    X(flee,                "flee.weight",             REAL,  0,       0,     100,  "Weight of the pull away from an enemy while fleeing.") \
    X(flee_distance,       "flee.distance",           REAL,  2,       0,     1000, "A visible enemy this near puts the unit to flight, unless it is attacking with courage.") \
    X(courage_rise,        "courage.rise",            REAL,  0,       0,     1000, "Courage gained in a second of aggressive idle or flight; 0 for a unit without fear.") \
    X(courage_start,       "courage.start",           REAL,  0,       0,     1000, "Courage at the start.") \
    X(courage_threshold,   "courage.threshold",       REAL,  1,       0,     1000, "The courage needed to attack.") \
    X(courage_drain,       "courage.drain",           REAL,  0.5,     0,     1000, "Courage lost in a second right beside an enemy. The loss falls to 0 at courage.distance.") \
    X(courage_distance,    "courage.distance",        REAL,  5,       0.1,   1000, "The distance kept in aggressive idle.") \
    X(follow,              "leader.follow",           REAL,  0,       0,     100,  "Weight of the pull to a point behind the leader. Under the leader strategy the default is 1.") \
    X(follow_distance,     "leader.distance",         REAL,  1.5,     0,     1000, "How far behind that point is, and how far around the leader is kept clear.") \
    X(clearance,           "leader.clearance",        REAL,  0,       0,     100,  "Weight of the push out of the leader's way.") \
    X(leader_pace,         "leader.pace",             REAL,  0.8,     0,     1,    "A leader's share of full speed on the march, so that followers keep up.") \
    X(formation,           "formation.weight",        REAL,  0,       0,     100,  "Weight of the pull to a place of one's own behind the leader.") \
    X(formation_shape,     "formation.shape",         SHAPE, 0,       0,     1,    "triangle or rectangle.") \
    X(formation_spacing,   "formation.spacing",       REAL,  1,       0,     100,  "The distance between places.") \
    X(probe_distance,      "probe.distance",          REAL,  1.5,     0,     100,  "A follower that finds a wall or chasm this far ahead switches to A*; 0 never does.") \
    X(probe_duration,      "probe.duration",          TICKS, 1,       0,     1e6,  "Seconds until its message to switch back arrives.")
/* clang-format on */

#define SW_TYPE_REAL float
#define SW_TYPE_WHOLE int32_t
#define SW_TYPE_TICKS int32_t
#define SW_TYPE_FLAG int32_t
#define SW_TYPE_SHAPE int32_t

typedef struct sw_unit {
#define X(field, key, kind, ...) SW_TYPE_##kind field;
    SW_UNIT_PARAMETERS(X)
#undef X
} sw_unit;

typedef enum sw_parameter_kind { SW_REAL, SW_WHOLE, SW_TICKS, SW_FLAG, SW_SHAPE } sw_parameter_kind;

/* A table of these ends with a row of zeros. It fills a struct that has a field for each row and no others:
 * a float for SW_REAL, and otherwise an int32_t. */
typedef struct sw_parameter {
    const char *key;
    size_t offset; /* of its field */
    sw_parameter_kind kind;
    double initial, min, max;
    const char *meaning;
} sw_parameter;

#define SW_PARAMETER_SIZE 4

extern const sw_parameter sw_unit_parameters[];

/* 0 for NULL. */
size_t sw_parameter_count(const sw_parameter *table);

void sw_store_parameter(const sw_parameter *row, double value, void *fields);

/* Fills the table's struct from a value for each row. SW_INVALID if one is out of range. */
sw_status sw_store_parameters(const sw_parameter *table, const double *values, void *fields);

/* Seconds to the nearest whole tick. A positive time is at least one tick. */
int32_t sw_ticks_from_seconds(double seconds);
