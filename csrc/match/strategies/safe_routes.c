#include "match/strategies/safe_routes.h"

#include "base/memory.h"
#include "match/control/strategy.h"
#include "match/navigation/routes.h"
#include "match/perception/knowledge.h"

/* What the ground under an enemy costs, beside safe ground. */
#define PENALTY 20.0
/* An agent goes on while it would be at each of its next STEPS cells with LEAD cells to spare. */
#define STEPS 3
#define LEAD 1.0F

struct sw_safety {
    sw_grid ground; /* the map, with costs of its own */
    sw_search *ways;
};

static bool evades_to_a_goal(const sw_squad_plan *plan) {
    const sw_strategy *strategy = plan->strategy;
    return (plan->goal_zone != NULL || plan->goal_squad != NULL) && strategy->direct != NULL &&
           !strategy->hunts && !strategy->stands;
}

sw_status sw_safety_create(sw_match *match) {
    bool needed = false;
    SW_EACH_SQUAD(match, squad) {
        needed |= evades_to_a_goal(squad->plan);
    }
    if (!needed) {
        return SW_OK;
    }
    sw_safety *safety = match->safety = sw_allocate(1, sizeof *safety);
    if (safety == NULL) {
        return SW_NO_MEMORY;
    }
    /* Costs are shares of the dearest ground's, so that no cost can pass the limit. */
    safety->ground = *match->grid;
    safety->ground.min_cost = fmax(match->grid->min_cost / match->grid->max_cost, 1e-100);
    safety->ground.max_cost = PENALTY;
    safety->ground.cost = sw_allocate(match->grid->cell_count, sizeof(double));
    if (safety->ground.cost == NULL) {
        return SW_NO_MEMORY;
    }
    SW_TRY(sw_search_create(&safety->ground, &safety->ways));
    sw_search_set_interrupt(safety->ways, &match->interrupt);
    return SW_OK;
}

void sw_safety_destroy(sw_safety *safety) {
    if (safety != NULL) {
        sw_search_destroy(safety->ways);
        sw_free(safety->ground.cost);
        sw_free(safety);
    }
}

sw_search *sw_safe_ways(sw_squad *squad, sw_search *danger, float margin) {
    if (!sw_has_destination(squad)) {
        return NULL;
    }
    const sw_match *match = squad->match;
    const sw_grid *grid = match->grid;
    sw_grid *ground = &match->safety->ground;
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
    sw_distance_begin(match->safety->ways, goals.cells, goals.count, true);
    return match->safety->ways;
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
    for (int direction;
         length < squad->route_capacity && (direction = sw_distance_direction(ways, cell)) >= 0;) {
        cells[length++] = cell += match->grid->step[direction];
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
