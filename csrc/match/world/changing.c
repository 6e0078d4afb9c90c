#include "match/world/changing.h"

#include "base/memory.h"
#include "match/navigation/routes.h"
#include "match/perception/fog.h"
#include "match/physics/bodies.h"
#include "match/record/recording.h"
#include "match/world/placing.h"
#include "match/world/resources.h"
#include "match/world/terrain.h"

#include <string.h>

struct sw_terrain {
    sw_grid grid;
    double *costs;     /* behind the grid's, unless all are 1 */
    uint64_t revision; /* that all else has been worked out for */
    sw_ground grounds[SW_MAX_GROUND_SIDE + 1];
};

static void destroy_terrain(void *object) {
    sw_terrain *terrain = object;
    for (int side = 0; terrain != NULL && side <= SW_MAX_GROUND_SIDE; side++) {
        sw_grid_destroy((sw_grid *)terrain->grounds[side].grid);
        sw_free(terrain->grounds[side].nearest);
    }
    sw_free(terrain);
}

sw_status sw_terrain_create(sw_match *match) {
    const sw_grid *map = match->scenario->grid;
    size_t cells = (size_t)map->cell_count;
    sw_terrain *terrain = sw_own(match, sw_allocate(1, sizeof *terrain), destroy_terrain);
    uint8_t *moves = sw_new_array(match, cells, 1);
    int32_t *region = sw_new_array(match, cells, sizeof *region);
    SW_TRY(sw_memory_status(match));
    terrain->grid = *map;
    terrain->grid.moves = memcpy(moves, map->moves, cells);
    terrain->grid.region = memcpy(region, map->region, cells * sizeof *region);
    terrain->revision = match->scenario->revision;
    match->terrain = terrain;
    match->grid = &terrain->grid;
    return SW_OK;
}

void sw_terrain_lay_out(sw_match *match, sw_arena *from) {
    sw_terrain *terrain = match->terrain;
    uint8_t *cells = sw_take(from, terrain->grid.cell_count, 1);
    terrain->costs = sw_take(from, terrain->grid.cell_count, sizeof(double));
    if (from->block != NULL) {
        terrain->grid.terrain = cells;
        terrain->grid.cost = terrain->grid.cost == NULL ? NULL : terrain->costs;
        sw_restore_terrain(match);
    }
}

sw_status sw_own_ground(sw_match *match, const sw_ground *original, sw_ground *own) {
    sw_ground *kept = &match->terrain->grounds[original->side];
    if (kept->grid == NULL) {
        *kept = (sw_ground){.side = original->side, .shift = original->shift};
        SW_TRY(sw_renew_ground(match->grid, kept));
    }
    *own = *kept;
    return SW_OK;
}

void sw_restore_terrain(sw_match *match) {
    const sw_grid *map = match->scenario->grid;
    memcpy(match->terrain->grid.terrain, map->terrain, (size_t)map->cell_count);
    for (int32_t cell = 0; cell < map->cell_count; cell++) {
        match->terrain->costs[cell] = map->cost != NULL && sw_is_passable(map, cell) ? map->cost[cell] : 1;
    }
}

static void measure_costs(sw_terrain *terrain) {
    sw_grid *grid = &terrain->grid;
    double low = SW_GRID_MAX_COST, high = 0;
    for (int32_t cell = 0; cell < grid->cell_count; cell++) {
        if (sw_is_passable(grid, cell)) {
            low = terrain->costs[cell] < low ? terrain->costs[cell] : low;
            high = terrain->costs[cell] > high ? terrain->costs[cell] : high;
        }
    }
    grid->min_cost = low;
    grid->max_cost = high;
    grid->cost = low == 1 && high == 1 ? NULL : terrain->costs;
}

/* The costs are up to date. */
static sw_status renew(sw_match *match) {
    sw_terrain *terrain = match->terrain;
    terrain->revision = match->now->revision;
    sw_grid_find_all_moves(&terrain->grid);
    SW_TRY(sw_grid_find_regions(&terrain->grid, NULL));
    for (sw_ground *ground = terrain->grounds; ground <= terrain->grounds + SW_MAX_GROUND_SIDE; ground++) {
        SW_TRY(ground->grid == NULL ? SW_OK : sw_renew_ground(&terrain->grid, ground));
    }
    return sw_renew_resources(match);
}

sw_status sw_take_terrain(sw_match *match) {
    if (match->terrain == NULL || match->terrain->revision == match->now->revision) {
        return SW_OK;
    }
    measure_costs(match->terrain);
    return renew(match);
}

/* Returns whether the cell is another than it was. */
static bool change_cell(sw_match *match, sw_change change) {
    sw_terrain *terrain = match->terrain;
    sw_grid *grid = &terrain->grid;
    if (grid->terrain[change.cell] == change.terrain && terrain->costs[change.cell] == change.cost) {
        return false;
    }
    grid->cost = change.cost == 1 ? grid->cost : terrain->costs;
    match->now->revision -= sw_cell_revision(grid, change.cell);
    grid->terrain[change.cell] = change.terrain;
    terrain->costs[change.cell] = change.cost;
    match->now->revision += sw_cell_revision(grid, change.cell);
    sw_record_change(match, change.cell);
    return true;
}

/* A route is kept if no change is within its reach. Those further on are met by the next search. */
static void settle_squad(sw_squad *squad, sw_box changes) {
    sw_match *match = squad->match;
    squad->state->afresh |= SW_NEW_TERRAIN;
    SW_EACH_LIVING(squad, i, id) {
        sw_vec at = sw_position(match, id);
        float gap = sw_max(sw_max(changes.left - at.x, at.x - changes.right),
                           sw_max(changes.top - at.y, at.y - changes.bottom));
        if (sw_has_route(match, id) && gap <= (float)(squad->route_capacity + squad->ground.side)) {
            match->agents.route[id].until = SW_OUTDATED;
        }
        if (!match->agents.jumping[id] || !sw_is_passable(match->grid, match->agents.cell[id])) {
            sw_put_on_floor(squad, id, sw_position(match, id));
        }
    }
}

/* Nobody is remembered in a wall. */
static void settle_memories(sw_match *match) {
    SW_EACH_TEAM_FOG(match, fog) {
        fog->searching->news = true;
        for (int32_t id = 0; id < match->agent_count; id++) {
            if (fog->known.seen_at[id] != SW_NEVER && !sw_is_passable(match->grid, fog->known.cell[id])) {
                const double place[2] = {fog->known.motion.x[id], fog->known.motion.y[id]};
                fog->known.cell[id] =
                    sw_nearest_floor(&(sw_ground){.grid = match->grid}, place, SW_ANY_REGION, NULL);
            }
        }
    }
}

sw_status sw_change_terrain(sw_match *match, const sw_change *changes, size_t count) {
    sw_box box = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++) {
        if (change_cell(match, changes[i])) {
            sw_vec at = sw_cell_centre(match->grid, changes[i].cell);
            box = (sw_box){sw_min(box.left, at.x), sw_min(box.top, at.y), sw_max(box.right, at.x),
                           sw_max(box.bottom, at.y)};
        }
    }
    if (box.left > box.right) {
        return SW_OK;
    }
    if (match->grid->cost != NULL) {
        measure_costs(match->terrain);
    }
    SW_TRY(renew(match));
    sw_take_speeds(match);
    SW_EACH_SQUAD(match, squad) {
        settle_squad(squad, box);
    }
    settle_memories(match);
    return SW_OK;
}
