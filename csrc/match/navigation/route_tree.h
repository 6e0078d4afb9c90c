/* The tree of best routes out from one cell, within a window of the map around it.
 *
 * Whether a prey gets past a hunter turns on a few percent of a distance, and routes of eight directions are
 * up to 8% too long. So these also take knight's moves, where their whole box is floor, and are at most 3%
 * out. The search uses integers and buckets: Dial (1969), "Shortest-path forest with topological ordering".
 *
 * Lengths are in cells of the map's typical floor. Ground counts as 1/4 to 32 times as costly as that. */
#pragma once

#include "base/vector.h"
#include "grid/grid.h"

#define SW_WINDOW_SIDE 65
#define SW_WINDOW_CELLS (SW_WINDOW_SIDE * SW_WINDOW_SIDE)
#define SW_TREE_MAX_COST 127
#define SW_TREE_UNIT 64 /* to a cell */

/* A heading is an index into these directions, which go round evenly from east. */
#define SW_HEADING_COUNT 32
extern const sw_vec SW_HEADINGS[SW_HEADING_COUNT];

typedef struct sw_window {
    int32_t x, y, width, height;
} sw_window;

/* The window around a cell. All of a map's windows are one size, and that of a small map is all of it. */
sw_window sw_window_around(const sw_grid *grid, int32_t cell);

typedef struct sw_tree_node {
    uint16_t cost;   /* in SW_TREE_UNIT */
    uint16_t parent; /* an index among the nodes */
    uint8_t x, y;    /* in the window */
    uint8_t heading; /* from the source: straight at a near cell in the open, and otherwise its parent's */
} sw_tree_node;

typedef struct sw_route_tree sw_route_tree;

/* NULL for want of memory. Free it with sw_free. */
sw_route_tree *sw_route_tree_create(const sw_grid *grid);

/* After its grid has changed in place. */
sw_status sw_route_tree_renew(void *tree);

/* What a route's cost on the map is multiplied by, to be a length. */
double sw_route_tree_scale(const sw_route_tree *tree);

/* Finds the cells that cost less than `limit`, at most SW_TREE_MAX_COST, from a passable cell. Returns their
 * number. The source comes first, and the rest in order of cost, to within a quarter of a cell. */
int32_t sw_route_tree_grow(sw_route_tree *tree, int32_t source, int32_t limit, const sw_tree_node **nodes);
