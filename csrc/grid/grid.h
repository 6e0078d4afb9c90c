/* Terrain. A grid is constant once made, so any number of threads may read it.
 *
 * A cell is an index into arrays that have a border of wall all round, so the eight neighbours of any cell
 * of the map can be read without a bounds check. */
#pragma once

#include "base/status.h"

#include <stdint.h>

#define SW_GRID_MAX_SIDE 8192

/* Low enough that no route's cost overflows on the largest map. */
#define SW_GRID_MAX_COST 1e300

#define SW_DIAGONAL_LENGTH 1.4142135623730951

#define SW_ROW_RECIPROCAL_BITS 41

enum { SW_PASSABLE = 1, SW_TRANSPARENT = 2 };

/* Directions 0 to 3 are straight and 4 to 7 diagonal. The opposite of d is d ^ 2. */
static const int8_t SW_STEP_X[8] = {1, 0, -1, 0, 1, -1, -1, 1};
static const int8_t SW_STEP_Y[8] = {0, 1, 0, -1, 1, 1, -1, -1};

typedef struct sw_grid {
    int32_t width, height;
    int32_t stride;            /* cells in a row, border included */
    int32_t cell_count;        /* border included */
    int32_t step[8];           /* what each direction adds to a cell */
    uint8_t *terrain;          /* SW_PASSABLE and SW_TRANSPARENT bits */
    uint8_t *moves;            /* bit d: a step in direction d is legal, and cuts no corner */
    int32_t *region;           /* equal where a route joins two cells; 0 where impassable */
    double *cost;              /* NULL when every cell costs 1 */
    double min_cost, max_cost; /* over the passable cells */
    uint64_t row_reciprocal;   /* divides by the stride, in sw_grid_y */
} sw_grid;

/* Copies row-major arrays of height × width. `cost` may be NULL; where passable it is positive and at most
 * SW_GRID_MAX_COST. Regions are numbered from 1, in the reading order of their first cells. */
sw_status sw_grid_create(int32_t width, int32_t height, const uint8_t *passable, const uint8_t *transparent,
                         const double *cost, const sw_interrupt *interrupt, sw_grid **grid);
void sw_grid_destroy(sw_grid *grid);

/* Two steps of making a grid, which an edit repeats. The first sets the moves of cells within one row. The
 * second allocates `region` unless it is there, and that is the caller's to free even after a failure. Only
 * searches, sight and waypoints can do without regions. */
void sw_grid_find_moves(sw_grid *grid, int32_t first, int32_t count);
void sw_grid_find_all_moves(sw_grid *grid);
sw_status sw_grid_find_regions(sw_grid *grid, const sw_interrupt *interrupt);

/* No circle round a cell of the largest map passes through more centres. */
#define SW_MAX_NEAREST 288

/* Of the cells that a route joins to the floor cell `start`, writes all that are nearest to `goal` in a
 * straight line, and returns their number. The goal is any cell of the map. */
int32_t sw_grid_nearest(const sw_grid *grid, int32_t start, int32_t goal, int32_t cells[SW_MAX_NEAREST]);

/* x and y may be one cell outside the map. */
static inline int32_t sw_grid_cell(const sw_grid *grid, int32_t x, int32_t y) {
    return (y + 1) * grid->stride + x + 1;
}

/* The cell at any (x, y), or 0, which is border, unless that is on the map. */
static inline int32_t sw_grid_map_cell(const sw_grid *grid, long x, long y) {
    bool inside = x >= 0 && y >= 0 && x < grid->width && y < grid->height;
    return inside ? sw_grid_cell(grid, (int32_t)x, (int32_t)y) : 0;
}

/* The same, and 0 unless it is floor. */
static inline int32_t sw_grid_floor_cell(const sw_grid *grid, long x, long y) {
    int32_t cell = sw_grid_map_cell(grid, x, y);
    return grid->terrain[cell] & SW_PASSABLE ? cell : 0;
}

/* The product is exact for any cell below 2^27 and stride below 2^14. */
static inline int32_t sw_grid_y(const sw_grid *grid, int32_t cell) {
    return (int32_t)(((uint64_t)cell * grid->row_reciprocal) >> SW_ROW_RECIPROCAL_BITS) - 1;
}

static inline int32_t sw_grid_x(const sw_grid *grid, int32_t cell) {
    return cell - (sw_grid_y(grid, cell) + 1) * grid->stride - 1;
}

/* Whether all floor costs the same. */
static inline bool sw_grid_is_uniform(const sw_grid *grid) {
    return grid->min_cost == grid->max_cost;
}
