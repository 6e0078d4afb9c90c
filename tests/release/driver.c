/* Plays the golden matches on the core alone, so that it can be tried where there is no Python.
 * Its argument is "avx2" or "baseline". It prints the kernels in use, and then the lines of golden.txt. */
#include "driver.h"

#include "base/dispatch.h"
#include "base/memory.h"
#include "match/control/strategy.h"
#include "match/match.h"
#include "match/world/terrain.h"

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
        zones[i] = (sw_zone){0,
                             make_cells(grid, zone->cells, zone->cell_count),
                             zone->cell_count,
                             zone->team,
                             zone->squad,
                             zone->arrivals,
                             sw_ticks_from_seconds(zone->hold)};
    }
    return zones;
}

static void make_plan(const squad_data *data, const sw_scenario *scenario, sw_squad_plan *plan) {
    *plan = (sw_squad_plan){
        .team = data->team,
        .count = data->count,
        .key = sw_hash_bytes(0, data->name, strlen(data->name)),
        .spawn_cells = make_cells(scenario->grid, data->spawn, data->spawn_count),
        .spawn_cell_count = data->spawn_count,
        .spawns_in_turn = data->spawns_in_turn,
        .target_choice = make_decision(&data->target_choice),
        .attack_choice = make_decision(&data->attack_choice),
        .goal_squad = data->goal_squad,
        .goal_zone = data->goal_zone < 0 ? NULL : &scenario->zones[data->goal_zone],
        .enter = sw_ticks_from_seconds(data->enter),
        .vital = data->vital,
        .vision = (float)data->vision,
    };
    check(sw_plan_set_strategy(plan, sw_strategies[data->strategy], data->parameters, data->parameter_count));
}

/* What it makes lasts until the process ends. */
static sw_scenario make_scenario(const scenario_data *data) {
    sw_grid *grid;
    check(sw_grid_create(data->width, data->height, data->passable, data->transparent, data->cost, NULL,
                         &grid));
    sw_scenario scenario = {
        .grid = grid,
        .tick_limit = sw_ticks_from_seconds(data->seconds),
        .squad_count = data->squad_count,
        .team_count = data->team_count,
        .squads = allocate(data->squad_count, sizeof(sw_squad_plan)),
        .fog = data->fog,
        .zone_count = data->zone_count,
        .zones = make_zones(data, grid),
        .timeout_winner = data->timeout_winner,
    };
    check(sw_terrain_revision(grid, NULL, &scenario.revision));
    for (int32_t i = 0; i < data->squad_count; i++) {
        make_plan(&data->squads[i], &scenario, &scenario.squads[i]);
        check(sw_plan_set_ground(&scenario, &scenario.squads[i], NULL));
    }
    return scenario;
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
