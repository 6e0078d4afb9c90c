#include "match/navigation/travel_times.h"

#include "base/memory.h"
#include "match/world/resources.h"
#include "match/world/terrain.h"

#include <string.h>

/* Beside a wall, an agent aims this far along its heading from its cell's centre, and so clears corners. */
#define AIM_CELLS 2.0F

/* A cell is left out of the thin tree if it is less than this share of its distance beyond one that is in. */
#define THINNING 5

/* The tree is followed by the ways and the shares, each with room for the whole window. */
typedef struct row {
    int32_t count, cell_count;
    sw_branch tree[];
} row;

static size_t window_area(const sw_grid *grid) {
    sw_window window = sw_window_around(grid, sw_grid_cell(grid, 0, 0));
    return (size_t)window.width * window.height;
}

sw_travel_cache sw_travel_cache_open(const sw_squad *squad, int32_t kept) {
    sw_match *match = squad->match;
    const sw_grid *grid = squad->ground.grid;
    size_t size = sizeof(row) + window_area(grid) * (sizeof(sw_branch) + sizeof(uint16_t) + sizeof(uint8_t));
    sw_route_tree *tree =
        sw_follow_terrain(match, sw_own(match, sw_route_tree_create(grid), sw_free), sw_route_tree_renew);
    return (sw_travel_cache){grid, tree,
                             sw_row_cache_open(match, &squad->ground, "travel times", size, kept)};
}

static void thin_tree(const sw_tree_node *nodes, row *filled, uint8_t *shares) {
    /* For each node, the one that stands for it: where that is in the tree, and its cost. */
    uint16_t places[SW_WINDOW_CELLS] = {0}, costs[SW_WINDOW_CELLS] = {0};
    int32_t kept = 0, left_out = filled->cell_count;
    for (int32_t i = 0; i < filled->cell_count; i++) {
        sw_tree_node node = nodes[i];
        uint16_t above = places[node.parent];
        if (i == 0 || (node.cost - costs[node.parent]) * THINNING >= node.cost ||
            shares[above] == UINT8_MAX) {
            places[i] = (uint16_t)kept;
            costs[i] = node.cost;
            shares[kept] = 1;
            filled->tree[kept++] = (sw_branch){node.x, node.y, above};
        } else {
            places[i] = above;
            costs[i] = costs[node.parent];
            shares[above]++;
            filled->tree[--left_out] = (sw_branch){node.x, node.y, above};
        }
    }
    filled->count = kept;
}

static void fill(void *context, int32_t cell, void *bytes) {
    const sw_travel_cache *travel = context;
    size_t area = window_area(travel->grid);
    int32_t width = sw_window_around(travel->grid, cell).width;
    row *filled = bytes;
    uint16_t *ways = (uint16_t *)(filled->tree + area);
    memset(ways, 0xff, area * sizeof *ways);
    const sw_tree_node *nodes;
    filled->cell_count = sw_route_tree_grow(travel->full_tree, cell, SW_TREE_MAX_COST, &nodes);
    for (const sw_tree_node *node = nodes; node < nodes + filled->cell_count; node++) {
        int32_t sixteenths = (node->cost * 16 + SW_TREE_UNIT / 2) / SW_TREE_UNIT;
        ways[node->y * width + node->x] = (uint16_t)(sixteenths * SW_HEADING_COUNT + node->heading);
    }
    thin_tree(nodes, filled, (uint8_t *)(ways + area));
}

void sw_travel_from(sw_travel_cache *travel, const sw_squad *squad, int32_t cell, sw_vec position,
                    sw_travel_times *times) {
    const row *found = sw_cached_row(travel->rows, cell, fill, travel);
    times->window = sw_window_around(travel->grid, cell);
    times->count = found->count;
    times->cell_count = found->cell_count;
    times->tree = found->tree;
    times->ways = (const uint16_t *)(found->tree + window_area(travel->grid));
    times->shares = (const uint8_t *)(times->ways + window_area(travel->grid));
    sw_vec to_centre = sw_subtract(sw_ground_centre(squad, cell), position);
    /* An agent in a leap is far from its cell, and an unreachable cell must stay out of reach. */
    to_centre = sw_scale(sw_truncate(sw_scale(to_centre, 1 / 0.9F)), 0.9F);
    for (int32_t heading = 0; heading < SW_HEADING_COUNT; heading++) {
        times->starts[heading] = sw_way_from_distance(sw_dot(to_centre, SW_HEADINGS[heading])) + heading;
    }
    squad->state->tally.nodes_expanded += found->cell_count;
}

int32_t sw_ways_out(const sw_travel_times *times, float horizon, int32_t *restrict ways) {
    int32_t count = 0, limit = sw_way_from_distance(horizon);
    for (; count < times->count; count++) {
        ways[count] = sw_way_within(times, times->tree[count].y * times->window.width + times->tree[count].x);
        if (ways[count] > limit) {
            break;
        }
    }
    return count;
}

void sw_ways_over(const sw_travel_times *times, const sw_travel_times *other, int32_t count,
                  int32_t *restrict ways) {
    const sw_branch *tree = other->tree;
    const sw_window window = other->window;
    if (window.x == times->window.x && window.y == times->window.y) {
        for (int32_t i = 0; i < count; i++) {
            ways[i] = sw_way_within(times, tree[i].y * window.width + tree[i].x);
        }
        return;
    }
    for (int32_t i = 0; i < count; i++) {
        ways[i] = sw_way_to(times, window.x + tree[i].x, window.y + tree[i].y);
    }
}

sw_vec sw_take_heading(const sw_squad *squad, int32_t id, int32_t heading) {
    const sw_match *match = squad->match;
    int32_t cell = match->agents.cell[id];
    if (heading == SW_STAY) {
        return (sw_vec){0, 0};
    }
    if (squad->ground.grid->moves[cell] == UINT8_MAX) {
        return SW_HEADINGS[heading];
    }
    sw_vec aim = sw_add_scaled(sw_ground_centre(squad, cell), SW_HEADINGS[heading], AIM_CELLS);
    return sw_normalize(sw_subtract(aim, sw_position(match, id)));
}
