/* What is measured for each squad, declared once. Result columns and the manual derive from this list. */
#pragma once

#include "match/world/state.h"

/* clang-format off */
/*    name             whole  meaning */
#define SW_METRICS(X) \
    X(survivors,       true,  "Agents alive, or yet to enter.") \
    X(first_contact,   false, "Game time at which it first touched or damaged an enemy; NaN if it never did.") \
    X(damage_dealt,    false, "Life taken from enemies. Overkill does not count.") \
    X(encirclement,    false, "1 minus the length of the mean unit vector from an enemy to this squad's agents within 10 cells, averaged over the enemies that have at least two, at every fifth tick; NaN if there were none.") \
    X(route_overlap,   false, "The share of its visited cells that two or more members visited.") \
    X(nodes_expanded,  true,  "Nodes expanded by its A* searches and distance fields.") \
    X(cells_updated,   true,  "Diffusion work: the cells of the map times the iterations.") \
    X(planner_seconds, false, "Clock time spent in its strategy. It differs from run to run.")
/* clang-format on */

enum {
#define X(name, ...) SW_METRIC_##name,
    SW_METRICS(X)
#undef X
        SW_METRIC_COUNT
};

/* Writes SW_METRIC_COUNT values. */
void sw_squad_metrics(const sw_squad *squad, double *values);

void sw_measure_encirclement(sw_match *match);

static inline void sw_count_contact(const sw_match *match, sw_squad *squad) {
    if (squad->state->tally.first_contact < 0) {
        squad->state->tally.first_contact = match->now->tick;
    }
}

static inline void sw_count_visit(sw_squad *squad, int32_t id, int32_t cell) {
    if (squad->visitors != NULL) {
        int32_t visitor = squad->visitors[cell];
        bool shared = visitor != 0 && visitor != id + 1;
        squad->state->tally.visited_cells += visitor == 0;
        squad->state->tally.shared_cells += shared && visitor > 0;
        squad->visitors[cell] = shared ? -1 : id + 1;
    }
}
