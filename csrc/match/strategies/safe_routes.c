#include "match/strategies/safe_routes.h"

#include "match/navigation/distances.h"
#include "match/navigation/routes.h"
#include "match/world/resources.h"

/* What the ground under an enemy costs, beside safe ground. */
#define PENALTY 20.0
/* An agent goes on while it would be at each of its next STEPS cells with LEAD cells to spare. */
#define STEPS 3
#define LEAD 1.0F

/* Costs are shares of the dearest ground's, so that no cost can pass the limit. */
static sw_grid with_costs(const sw_grid *grid, double *costs) {
    sw_grid ground = *grid;
    ground.min_cost = fmax(grid->min_cost / grid->max_cost, 1e-100);
    ground.max_cost = PENALTY;
    ground.cost = costs;
    return ground;
}

void sw_safe_routes_open(sw_safe_routes *safe, const sw_squad *squad) {
    sw_match *match = squad->match;
    if (squad->plan->goal_zone != NULL || squad->plan->goal_squad != SW_NOBODY) {
        safe->ground = with_costs(squad->ground.grid,
                                  sw_new_array(match, squad->ground.grid->cell_count, sizeof(double)));
        safe->ways = sw_new_search(match, &safe->ground);
    }
}

sw_search *sw_safe_ways(sw_safe_routes *safe, sw_squad *squad, sw_search *danger, float margin) {
    if (!sw_has_destination(squad)) {
        return NULL;
    }
    const sw_match *match = squad->match;
    const sw_grid *grid = squad->ground.grid;
    sw_grid *ground = &safe->ground;
    *ground = with_costs(grid, ground->cost); /* rules may have changed the map */
    for (int32_t cell = 0; cell < grid->cell_count; cell++) {
        if (grid->terrain[cell] & SW_PASSABLE) {
            double closeness = 1 - fmin(sw_distance_at(danger, cell, margin) / margin, 1);
            double cost = grid->cost == NULL ? 1 : fmax(grid->cost[cell] / grid->max_cost, ground->min_cost);
            ground->cost[cell] = cost * (1 + (PENALTY - 1) * closeness * closeness);
        }
        if (cell % 65536 == 65535 && sw_interrupted(&match->interrupt)) {
            return NULL;
        }
    }
    sw_places goals = sw_goals_of(squad);
    sw_distance_begin(safe->ways, goals.cells, goals.count, true);
    return safe->ways;
}

bool sw_take_safe_way(sw_squad *squad, sw_search *ways, sw_search *danger, int32_t id, float chase,
                      int32_t lifetime) {
    sw_match *match = squad->match;
    int32_t cell = match->agents.cell[id], *cells = sw_route_cells(squad, id), length = 0;
    int64_t expanded = sw_search_expanded(ways);
    bool reached = sw_distance_at(ways, cell, INFINITY) < INFINITY;
    squad->state->tally.nodes_expanded += sw_search_expanded(ways) - expanded;
    if (!reached) {
        return false;
    }
    cells[length++] = cell;
    while (length < squad->route_capacity && (cell = sw_next_cell(squad, ways, cell)) != 0) {
        cells[length++] = cell;
    }
    /* One that is there already stays only while it could still get away. */
    for (int32_t step = 1; step <= STEPS && (step < length || length == 1); step++) {
        float needed = LEAD + chase * (float)step;
        if (sw_distance_at(danger, cells[length == 1 ? 0 : step], needed) < needed) {
            return false;
        }
    }
    sw_set_route(match, squad, id, length, lifetime);
    return true;
}
