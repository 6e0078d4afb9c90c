/* Plays the golden matches on the core alone, so that it can be tried where there is no Python.
 * Its argument is "avx2" or "baseline". It prints the kernels in use, and then the lines of golden.txt. */
#include "driver.h"

#include "base/dispatch.h"
#include "base/memory.h"
#include "match/control/strategy.h"
#include "match/match.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(sw_status status) {
    if (status != SW_OK) {
        fprintf(stderr, "the core returned status %d\n", status);
        exit(EXIT_FAILURE);
    }
}

static void *allocate(size_t count, size_t size) {
    void *memory = sw_allocate(count, size);
    check(memory == NULL ? SW_NO_MEMORY : SW_OK);
    return memory;
}

static sw_decision make_decision(const decision_data *data) {
    sw_decision decision = data->wiring;
    if (data->model != NULL) {
        sw_fuzzy_system *system;
        check(sw_fuzzy_create(data->model, &system));
        decision.system = system;
    }
    return decision;
}

static int32_t *make_cells(const sw_grid *grid, const int32_t (*pairs)[2], int32_t count) {
    int32_t *cells = allocate(count, sizeof *cells);
    for (int32_t i = 0; i < count; i++) {
        cells[i] = sw_grid_cell(grid, pairs[i][0], pairs[i][1]);
    }
    return cells;
}

static sw_zone *make_zones(const scenario_data *data, const sw_grid *grid) {
    sw_zone *zones = allocate(data->zone_count, sizeof *zones);
    for (int32_t i = 0; i < data->zone_count; i++) {
        const zone_data *zone = &data->zones[i];
        zones[i] = (sw_zone){make_cells(grid, zone->cells, zone->cell_count),
                             zone->cell_count,
                             zone->team,
                             zone->squad,
                             zone->arrivals,
                             sw_ticks_from_seconds(zone->hold)};
    }
    return zones;
}

static void make_plan(const squad_data *data, const sw_grid *grid, sw_squad_plan *plan) {
    *plan = (sw_squad_plan){
        .strategy = sw_strategies[data->strategy],
        .team = data->team,
        .count = data->count,
        .key = sw_hash_bytes(0, data->name, strlen(data->name)),
        .spawn_cells = make_cells(grid, data->spawn, data->spawn_count),
        .spawn_cell_count = data->spawn_count,
        .target_choice = make_decision(&data->target_choice),
        .attack_choice = make_decision(&data->attack_choice),
    };
    check(sw_plan_set_parameters(plan, data->parameters, data->parameter_count));
}

/* What it makes lasts until the process ends. */
static sw_scenario make_scenario(const scenario_data *data) {
    sw_grid *grid;
    check(sw_grid_create(data->width, data->height, data->passable, data->transparent, data->cost, NULL,
                         &grid));
    sw_zone *zones = make_zones(data, grid);
    sw_squad_plan *plans = allocate(data->squad_count, sizeof *plans);
    for (int32_t i = 0; i < data->squad_count; i++) {
        make_plan(&data->squads[i], grid, &plans[i]);
        const role_data *role = &data->roles[i];
        plans[i].goal_squad = role->goal_squad < 0 ? NULL : &plans[role->goal_squad];
        plans[i].goal_zone = role->goal_zone < 0 ? NULL : &zones[role->goal_zone];
        plans[i].enter = sw_ticks_from_seconds(role->enter);
        plans[i].vital = role->vital;
        plans[i].vision = (float)role->vision;
    }
    return (sw_scenario){
        .grid = grid,
        .tick_limit = sw_ticks_from_seconds(data->seconds),
        .squad_count = data->squad_count,
        .team_count = data->team_count,
        .squads = plans,
        .fog = data->fog,
        .has_objectives = data->has_objectives,
        .zone_count = data->zone_count,
        .zones = zones,
        .has_timeout_winner = data->timeout_winner >= 0,
        .timeout_winner = data->timeout_winner,
    };
}

int main(int count, char **arguments) {
    sw_dispatch_select(count > 1 && strcmp(arguments[1], "avx2") == 0);
    puts(sw_dispatch_avx2() ? "avx2" : "baseline");
    for (const scenario_data *data = scenarios; data < scenarios + scenario_count; data++) {
        sw_scenario scenario = make_scenario(data);
        for (const uint64_t *seed = seeds; seed < seeds + seed_count; seed++) {
            sw_match *match;
            check(sw_match_create(&scenario, *seed, NULL, NULL, &match));
            check(sw_match_step(match, INT64_MAX, NULL, NULL));
            printf("%s %" PRIu64 " %" PRId32 " %016" PRIx64 "\n", data->name, *seed, match->now->tick,
                   sw_match_hash(match));
            sw_match_destroy(match);
        }
    }
    return EXIT_SUCCESS;
}
