/* Everyone descends one shared distance field: perfect routes, and no cooperation.
 *
 * The field starts afresh whenever an enemy changes cell, and grows only as far as the agents are. */
#include "match/senses.h"
#include "match/strategy.h"
#include "match/terrain.h"

#include <string.h>

typedef struct memory {
    int64_t counted; /* expansions of the present field that are in the tally */
    int32_t goal_count;
    int32_t goals[];
} memory;

static size_t memory_size(const sw_scenario *scenario, const sw_squad_plan *plan) {
    size_t enemies = 0;
    for (int32_t i = 0; i < scenario->squad_count; i++) {
        enemies += scenario->squads[i].team == plan->team ? 0 : scenario->squads[i].count;
    }
    return sizeof(memory) + enemies * sizeof(int32_t);
}

static sw_status direct(sw_match *match, sw_squad *squad) {
    memory *field = squad->memory;
    int32_t count = sw_enemy_cells(match, squad, match->found);
    if (count != field->goal_count || memcmp(field->goals, match->found, count * sizeof(int32_t)) != 0) {
        memcpy(field->goals, match->found, count * sizeof(int32_t));
        field->goal_count = count;
        field->counted = 0;
        squad->distances_current = false;
    }
    if (!squad->distances_current) {
        sw_distance_begin(squad->distances, field->goals, count, true);
        squad->distances_current = true;
    }
    SW_EACH_BY_PLACE(squad, id) {
        int32_t cell = match->agents.cell[id];
        bool reached = sw_distance_at(squad->distances, cell, INFINITY) < INFINITY;
        int downhill = reached ? sw_distance_direction(squad->distances, cell) : -1;
        match->agents.goal[id] = sw_towards_neighbor(sw_position(match, id), downhill);
    }
    /* A copied match grows the same field again, which must not count twice. */
    int64_t expanded = sw_search_expanded(squad->distances);
    if (expanded > field->counted) {
        squad->state->tally.nodes_expanded += expanded - field->counted;
        field->counted = expanded;
    }
    return sw_search_was_interrupted(squad->distances) ? SW_INTERRUPTED : SW_OK;
}

const sw_strategy sw_flow_strategy = {
    .name = "flow",
    .hunts = true,
    .needs_distances = true,
    .memory_size = memory_size,
    .direct = direct,
};
