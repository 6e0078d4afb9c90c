/* How soon an agent can reach each cell around it, and which way it must set out. These are route trees,
 * kept in the cache that matches share. */
#pragma once

#include "match/navigation/route_tree.h"
#include "match/navigation/row_cache.h"
#include "match/world/state.h"

/* Where a strategy gets them. */
typedef struct sw_travel_cache {
    const sw_grid *grid;
    sw_route_tree *full_tree; /* free for other use between calls of sw_travel_from */
    sw_row_cache *rows;
} sw_travel_cache;

/* Its parts are the match's resources. The last `kept` travel times stay valid. */
sw_travel_cache sw_travel_cache_open(const sw_squad *squad, int32_t kept);

/* A way is a distance and a heading in one integer, so that the least of several brings its heading along.
 * The heading is SW_STAY for the agent's own cell. */
#define SW_STAY SW_HEADING_COUNT
#define SW_WAY_HEADINGS 64
#define SW_WAY_UNIT (SW_TREE_UNIT * SW_WAY_HEADINGS) /* to a cell */
#define SW_NO_WAY (SW_TREE_MAX_COST * SW_WAY_UNIT)

static inline int32_t sw_way_heading(int32_t way) {
    return way & (SW_WAY_HEADINGS - 1);
}

static inline float sw_way_distance(int32_t way) {
    return (float)(way - sw_way_heading(way)) * (1.0F / SW_WAY_UNIT);
}

static inline int32_t sw_way_from_distance(float distance) {
    return (int32_t)(distance * SW_TREE_UNIT) * SW_WAY_HEADINGS;
}

typedef struct sw_branch {
    uint8_t x, y; /* in the window */
    uint16_t parent;
} sw_branch;

/* The tree of best routes is thinned with distance, where a cell more or less matters little. Its first
 * `count` cells, from the nearest on, each stand for themselves and for some that follow them on a route. The
 * others come after, each with the cell that stands for it as its parent. */
typedef struct sw_travel_times {
    sw_window window;
    int32_t count, cell_count;
    const sw_branch *tree;
    const uint8_t *shares;            /* how many cells each of the first stands for */
    const uint16_t *ways;             /* over the window: sixteenths of a cell, times 32, plus the heading */
    int32_t starts[SW_HEADING_COUNT]; /* the way from the agent's position to its cell's centre, along each */
} sw_travel_times;

/* For an agent in `cell`, as if it stood at `position`. It counts as a search in the squad's nodes_expanded.
 */
void sw_travel_from(sw_travel_cache *travel, const sw_squad *squad, int32_t cell, sw_vec position,
                    sw_travel_times *times);

/* To a cell of the window, by its index there. */
static inline int32_t sw_way_within(const sw_travel_times *times, int32_t index) {
    int32_t packed = times->ways[index];
    int32_t way = packed / SW_HEADING_COUNT * (SW_WAY_UNIT / 16) + times->starts[packed % SW_HEADING_COUNT];
    return packed == 0 ? SW_STAY : way;
}

/* To any (x, y) of the map. At least SW_NO_WAY if it is out of reach. */
static inline int32_t sw_way_to(const sw_travel_times *times, int32_t x, int32_t y) {
    uint32_t column = (uint32_t)(x - times->window.x), row = (uint32_t)(y - times->window.y);
    bool inside = column < (uint32_t)times->window.width && row < (uint32_t)times->window.height;
    return inside ? sw_way_within(times, (int32_t)row * times->window.width + (int32_t)column) : SW_NO_WAY;
}

/* The cell of the map at an index of the tree. */
static inline int32_t sw_branch_cell(const sw_grid *grid, const sw_travel_times *times, int32_t index) {
    return sw_grid_cell(grid, times->window.x + times->tree[index].x, times->window.y + times->tree[index].y);
}

/* Writes the agent's ways to the cells of its own tree, as far as `horizon`. Returns their number. */
int32_t sw_ways_out(const sw_travel_times *times, float horizon, int32_t *ways);

/* Writes its ways to the first `count` cells of another's tree. */
void sw_ways_over(const sw_travel_times *times, const sw_travel_times *other, int32_t count, int32_t *ways);

/* The cells that one agent covers while another covers one. Beyond 4, the other might as well stand. */
static inline float sw_speed_ratio(float speed, float other) {
    return sw_min(sw_max(speed, 1e-6F) / sw_max(other, 1e-6F), 4);
}

/* The direction in which an agent should go, to take a heading that was found for its cell's centre. */
sw_vec sw_take_heading(const sw_squad *squad, int32_t id, int32_t heading);
