/* The grid as an agent meets it. */
#pragma once

#include "grid/sight.h"
#include "match/world/state.h"

/* Bodies stop this short of a wall, which is more than rounding can cross on the largest map. */
#define SW_WALL_MARGIN 0.004F

/* Names a terrain by its content, alike on every platform. It is a sum over the cells, so a change of one
 * cell can update it. */
sw_status sw_terrain_revision(const sw_grid *grid, const sw_interrupt *interrupt, uint64_t *revision);

/* What one cell adds to that sum. */
uint64_t sw_cell_revision(const sw_grid *grid, int32_t cell);

/* However cheap the ground. */
#define SW_MAX_STRIDE 64.0

/* The cells that an agent covers in a tick where it is. */
static inline float sw_stride_of(const sw_match *match, int32_t id) {
    const sw_grid *grid = match->grid;
    float stride = match->agents.speed[id] * SW_TICK_SECONDS;
    return grid->cost == NULL ? stride
                              : (float)fmin(stride / grid->cost[match->agents.cell[id]], SW_MAX_STRIDE);
}

/* Half the side of the square that a body is against walls. */
static inline float sw_wall_radius(const sw_squad *squad) {
    return sw_is_large(squad) ? squad->unit->radius : sw_min(squad->unit->radius, 0.45F);
}

/* How far a body can stand from its cell's centre line without reaching the next cell of its ground. */
static inline float sw_wall_play(const sw_squad *squad) {
    return sw_max(0.5F * (float)squad->ground.side - sw_wall_radius(squad) - SW_WALL_MARGIN, 0);
}

/* For a point on the map. */
static inline int32_t sw_cell_at(const sw_grid *grid, sw_vec point) {
    return sw_grid_cell(grid, (int32_t)point.x, (int32_t)point.y);
}

static inline sw_vec sw_cell_centre(const sw_grid *grid, int32_t cell) {
    return (sw_vec){(float)sw_grid_x(grid, cell) + 0.5F, (float)sw_grid_y(grid, cell) + 0.5F};
}

/* A position on the map as one on the squad's ground, and back. */
static inline sw_vec sw_to_ground(const sw_squad *squad, sw_vec position) {
    return (sw_vec){position.x - squad->ground.shift, position.y - squad->ground.shift};
}

static inline sw_vec sw_from_ground(const sw_squad *squad, sw_vec position) {
    return (sw_vec){position.x + squad->ground.shift, position.y + squad->ground.shift};
}

/* The position of an agent of the squad that stands in the middle of a cell of its ground. */
static inline sw_vec sw_ground_centre(const sw_squad *squad, int32_t cell) {
    return sw_from_ground(squad, sw_cell_centre(squad->ground.grid, cell));
}

static inline bool sw_is_passable(const sw_grid *grid, int32_t cell) {
    return grid->terrain[cell] & SW_PASSABLE;
}

/* For a point. For a body, see sw_body_can_walk. */
static inline bool sw_can_walk(const sw_grid *grid, sw_vec from, sw_vec to) {
    return sw_line_is_clear(grid, from.x, from.y, to.x, to.y, SW_PASSABLE);
}

static inline bool sw_can_see(const sw_grid *grid, sw_vec from, sw_vec to) {
    return sw_line_is_clear(grid, from.x, from.y, to.x, to.y, SW_TRANSPARENT);
}

bool sw_large_body_can_walk(const sw_squad *squad, sw_vec from, sw_vec to);

/* Whether an agent of the squad can walk straight there or, if it is large, near enough to cover the place.
 */
static inline bool sw_body_can_walk(const sw_squad *squad, sw_vec from, sw_vec to) {
    return sw_can_walk(squad->match->grid, from, to) &&
           (!sw_is_large(squad) || sw_large_body_can_walk(squad, from, to));
}

static inline bool sw_leaps(const sw_squad *squad) {
    return squad->unit->jump > 0 && !sw_is_large(squad);
}

/* Whether it can go straight there, leaping the chasms that are narrow enough. */
bool sw_can_cross(const sw_squad *squad, sw_vec from, sw_vec to);

/* Whether a chasm that the unit can leap begins just ahead, along a `direction` of length 1. */
bool sw_find_landing(const sw_squad *squad, sw_vec from, sw_vec direction, sw_vec *landing);
