/* A program for test_growth.py. A door shuts in front of a hunter on `flow`, which has a longer way round. */
#include "base/memory.h"
#include "match/control/strategy.h"
#include "match/match.h"
#include "match/world/terrain.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 9, HEIGHT = 3, MAX_PARAMETERS = 256 };

static const uint8_t FLOOR[HEIGHT][WIDTH] = {
    {1, 1, 1, 1, 1, 1, 1, 1, 1}, {1, 0, 0, 0, 0, 0, 0, 0, 1}, {1, 1, 1, 1, 1, 1, 1, 1, 1}};

static int allocations;

static void *counted_calloc(size_t count, size_t size) {
    allocations++;
    return calloc(count, size);
}

static void check(sw_status status) {
    if (status != SW_OK) {
        exit(EXIT_FAILURE);
    }
}

static size_t add_defaults(const sw_parameter *table, double *values, size_t count) {
    for (size_t i = 0; i < sw_parameter_count(table); i++) {
        values[count++] = table[i].initial;
    }
    return count;
}

static sw_squad_plan make_plan(const char *name, int32_t team, const int32_t *cell) {
    const sw_strategy *const *strategy = sw_strategies;
    while (strcmp((*strategy)->name, name) != 0) {
        strategy++;
    }
    double values[MAX_PARAMETERS];
    size_t count = add_defaults(sw_unit_parameters, values, 0);
    for (const sw_strategy *const *each = sw_strategies; *each != NULL; each++) {
        count = add_defaults((*each)->parameters, values, count);
    }
    sw_squad_plan plan = {
        .team = team, .count = 1, .spawn_cells = cell, .spawn_cell_count = 1, .goal_squad = -1};
    check(sw_plan_set_strategy(&plan, *strategy, values, count));
    return plan;
}

static void set_door(sw_grid *grid, uint8_t terrain) {
    grid->terrain[sw_grid_cell(grid, 4, 0)] = terrain;
    sw_grid_find_moves(grid, sw_grid_cell(grid, 0, 0), WIDTH);
}

static const char *play_with_door(sw_scenario *scenario, sw_grid *grid, bool revises) {
    sw_match *match;
    check(sw_match_create(scenario, 0, NULL, NULL, &match));
    check(sw_match_step(match, 5, NULL, NULL));
    set_door(grid, 0);
    if (revises) {
        check(sw_terrain_revision(grid, NULL, &match->now->revision));
    }
    check(sw_match_step(match, 300, NULL, NULL));
    set_door(grid, SW_PASSABLE | SW_TRANSPARENT);
    bool arrives = sw_gap(match, 0, 1) < 1;
    sw_match_destroy(match);
    return arrives ? "arrives" : "stuck";
}

static void copy(const sw_scenario *scenario) {
    sw_match *from, *to;
    check(sw_match_create(scenario, 0, NULL, NULL, &from));
    check(sw_match_create(scenario, 1, NULL, NULL, &to));
    check(sw_match_step(from, 20, NULL, NULL));
    check(sw_match_step(to, 7, NULL, NULL));
    allocations = 0;
    check(sw_match_copy(to, from, NULL));
    check(sw_match_step(from, 20, NULL, NULL));
    check(sw_match_step(to, 20, NULL, NULL));
    printf("copy: %d allocations, %s hash\n", allocations,
           sw_match_hash(to) == sw_match_hash(from) ? "same" : "other");
}

int main(void) {
    sw_set_allocator(counted_calloc, free);
    sw_grid *grid;
    check(sw_grid_create(WIDTH, HEIGHT, FLOOR[0], FLOOR[0], NULL, NULL, &grid));
    const int32_t cells[2] = {sw_grid_cell(grid, 0, 0), sw_grid_cell(grid, WIDTH - 1, 0)};
    sw_squad_plan plans[2] = {make_plan("flow", 0, &cells[0]), make_plan("hold", 1, &cells[1])};
    sw_scenario scenario = {.grid = grid,
                            .tick_limit = 1000,
                            .squad_count = 2,
                            .team_count = 2,
                            .squads = plans,
                            .timeout_winner = -1};
    check(sw_terrain_revision(grid, NULL, &scenario.revision));
    printf("same revision: %s\n", play_with_door(&scenario, grid, false));
    printf("new revision: %s\n", play_with_door(&scenario, grid, true));
    plans[1] = make_plan("diffusion", 1, &cells[1]);
    copy(&scenario);
    return EXIT_SUCCESS;
}
