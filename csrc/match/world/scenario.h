/* What a match is played from. It is constant, so any number of matches may share it. Whoever makes it owns
 * everything that it points to, and keeps that alive for as long as its matches. */
#pragma once

#include "fuzzy/system.h"
#include "grid/grid.h"
#include "match/world/parameters.h"
#include "match/world/vocabulary.h"

#define SW_MAX_AGENTS 1000000
#define SW_MAX_SQUADS 10000
#define SW_MAX_ZONES 64
#define SW_MAX_TEAMS_IN_FOG 32
#define SW_MAX_SECONDS 10000000
#define SW_MAX_STATE 65536
#define SW_MAX_LAYERS 16

typedef struct sw_decision {
    const sw_fuzzy_system *system; /* NULL for none */
    int32_t cue_count;
    int32_t cues[SW_CUE_COUNT]; /* the cue behind each input of the system */
    int32_t output;             /* of a choice of attack: which of its two outputs speaks for melee */
} sw_decision;

typedef struct sw_zone {
    uint64_t name;        /* see sw_name_key */
    const int32_t *cells; /* in rising order; at least one */
    int32_t cell_count;
    int32_t team, squad;    /* who scores here; -1 for any */
    int32_t arrivals, hold; /* the agents and the ticks that win; 0 for no such rule */
} sw_zone;

/* How a squad's controller is called, and which services it asks for. */
typedef struct sw_control {
    int32_t every;         /* ticks from one call to the next */
    int32_t state_columns; /* of the view's state */
    bool steering;         /* the unit's flocking, wander, following, dodging, fear and smoothing apply */
    bool tactics;          /* its agents charge a near enemy, and stand off to shoot */
} sw_control;

typedef struct sw_squad_plan {
    sw_unit unit;
    sw_control control;
    const struct sw_strategy *strategy;
    void *all_settings; /* the parameters of every built-in strategy, in turn */
    void *settings;     /* those of its own */
    int32_t team, count;
    uint64_t key; /* of its random streams */
    uint64_t name, team_name;
    const int32_t *spawn_cells;
    int32_t spawn_cell_count;
    bool spawns_in_turn;            /* its agents take those cells one after another, and not at random */
    const struct sw_ground *ground; /* NULL unless its bodies are large; see ground.h */
    sw_decision target_choice, attack_choice;

    int32_t goal_squad; /* an index or -1. It has one of these, or neither. */
    const sw_zone *goal_zone;
    int32_t enter;   /* the tick at whose end it appears */
    int32_t respawn; /* the ticks after which its dead come back; 0 if they do not */
    bool vital;
    float vision;
} sw_squad_plan;

typedef struct sw_layer {
    uint64_t name;
    float rate, decay;
} sw_layer;

typedef struct sw_scenario {
    const sw_grid *grid;
    uint64_t revision; /* sw_terrain_revision of the grid */
    int32_t tick_limit;
    int32_t squad_count, team_count; /* Neutral squads have team_count as their team. */
    bool has_neutrals;
    sw_squad_plan *squads;
    struct sw_ground *grounds; /* a list */

    bool fog;
    int32_t zone_count;
    sw_zone *zones;
    int32_t timeout_winner; /* a team, or -1 */

    sw_control rules; /* how the user's are called; `every` is 0 without any */
    int32_t layer_count;
    sw_layer layers[SW_MAX_LAYERS];
} sw_scenario;
