/* What driver.c plays. transcribe.py writes these constants from what the Python layer hands to the core.
 * Indices are -1 for none, and times are in seconds. */
#pragma once

#include "match/world/scenario.h"

typedef struct decision_data {
    const sw_fuzzy_model *model; /* NULL for none */
    sw_decision wiring;          /* all but the system */
} decision_data;

typedef struct squad_data {
    const char *name;
    int32_t team, count;
    int32_t strategy; /* an index into sw_strategies */
    const double *parameters;
    size_t parameter_count;
    const int32_t (*spawn)[2];
    int32_t spawn_count;
    decision_data target_choice, attack_choice;
    int32_t goal_squad, goal_zone;
    double enter;
    bool vital;
    double vision;
    bool spawns_in_turn;
} squad_data;

typedef struct zone_data {
    const int32_t (*cells)[2];
    int32_t cell_count, team, squad, arrivals;
    double hold;
} zone_data;

typedef struct scenario_data {
    const char *name;
    int32_t width, height;
    const uint8_t *passable, *transparent;
    const double *cost;
    double seconds;
    int32_t team_count, squad_count;
    const squad_data *squads;
    int32_t zone_count;
    const zone_data *zones;
    int32_t timeout_winner;
    bool fog;
} scenario_data;

extern const scenario_data scenarios[];
extern const uint64_t seeds[];
extern const size_t scenario_count, seed_count;
