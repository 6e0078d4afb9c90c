#include "grid/grid.h"

#include "base/memory.h"

#include <string.h>

static void copy_terrain(sw_grid *grid, const uint8_t *passable, const uint8_t *transparent) {
    int32_t width = grid->width;
    for (int32_t y = 0; y < grid->height; y++, passable += width, transparent += width) {
        uint8_t *row = grid->terrain + sw_grid_cell(grid, 0, y);
        for (int32_t x = 0; x < width; x++) {
            row[x] = (uint8_t)((passable[x] != 0) * SW_PASSABLE | (transparent[x] != 0) * SW_TRANSPARENT);
        }
    }
}

/* Each cost is read once, so what was checked is what is kept even if another thread writes the source. */
static sw_status copy_costs(sw_grid *grid, const double *cost, const sw_interrupt *interrupt) {
    grid->cost = sw_allocate((size_t)grid->cell_count, sizeof *grid->cost);
    if (grid->cost == NULL) {
        return SW_NO_MEMORY;
    }
    double low = SW_GRID_MAX_COST, high = 0;
    for (int32_t y = 0; y < grid->height; y++) {
        for (int32_t x = 0, cell = sw_grid_cell(grid, 0, y); x < grid->width; x++, cell++) {
            double value = 1;
            if (grid->terrain[cell] & SW_PASSABLE) {
                value = cost[y * grid->width + x];
                if (!(value > 0 && value <= SW_GRID_MAX_COST)) {
                    return SW_INVALID;
                }
                low = value < low ? value : low;
                high = value > high ? value : high;
            }
            grid->cost[cell] = value;
        }
        SW_TRY(sw_poll(true, interrupt));
    }
    if (high == 0 || (low == 1 && high == 1)) {
        sw_free(grid->cost);
        grid->cost = NULL;
    } else {
        grid->min_cost = low;
        grid->max_cost = high;
    }
    return SW_OK;
}

void sw_grid_find_moves(sw_grid *grid, int32_t first, int32_t count) {
    const uint8_t *restrict row = grid->terrain + first;
    const uint8_t *above = row - grid->stride, *below = row + grid->stride;
    uint8_t *restrict moves = grid->moves + first;
    for (int32_t x = 0; x < count; x++) {
        uint8_t here = row[x] & SW_PASSABLE;
        uint8_t east = here & row[x + 1], south = here & below[x];
        uint8_t west = here & row[x - 1], north = here & above[x];
        moves[x] = (uint8_t)(east | south << 1 | west << 2 | north << 3 | (east & south & below[x + 1]) << 4 |
                             (west & south & below[x - 1]) << 5 | (west & north & above[x - 1]) << 6 |
                             (east & north & above[x + 1]) << 7);
    }
}

static int32_t find_root(int32_t *parent, int32_t cell) {
    while (parent[cell] != cell) {
        parent[cell] = parent[parent[cell]];
        cell = parent[cell];
    }
    return cell;
}

/* Union-find in the region array itself, where a parent is always an earlier cell. Diagonal steps cut no
 * corner, so they join nothing that straight steps do not. */
static void join_row(sw_grid *grid, int32_t y) {
    int32_t *parent = grid->region;
    int32_t stride = grid->stride, root = 0;
    for (int32_t cell = sw_grid_cell(grid, 0, y), end = cell + grid->width; cell < end; cell++) {
        if (!(grid->terrain[cell] & SW_PASSABLE)) {
            root = 0;
            continue;
        }
        bool joined_by_west = root != 0 && parent[cell - stride - 1] != 0;
        root = root == 0 ? cell : root;
        parent[cell] = root;
        if (parent[cell - stride] != 0 && !joined_by_west) {
            int32_t other = find_root(parent, cell - stride);
            parent[other > root ? other : root] = other < root ? other : root;
            root = other < root ? other : root;
        }
    }
}

/* Replaces parents by region numbers. A cell's parent has its number by the time the cell is reached. */
static int32_t number_row(sw_grid *grid, int32_t y, int32_t regions) {
    int32_t *region = grid->region;
    for (int32_t cell = sw_grid_cell(grid, 0, y), end = cell + grid->width; cell < end; cell++) {
        region[cell] = region[cell] == cell ? ++regions : region[region[cell]];
    }
    return regions;
}

sw_status sw_grid_find_regions(sw_grid *grid, const sw_interrupt *interrupt) {
    if (grid->region != NULL) {
        memset(grid->region, 0, (size_t)grid->cell_count * sizeof *grid->region);
    } else if ((grid->region = sw_allocate((size_t)grid->cell_count, sizeof *grid->region)) == NULL) {
        return SW_NO_MEMORY;
    }
    for (int32_t y = 0; y < grid->height; y++) {
        join_row(grid, y);
        SW_TRY(sw_poll(true, interrupt));
    }
    for (int32_t y = 0, regions = 0; y < grid->height; y++) {
        regions = number_row(grid, y, regions);
        SW_TRY(sw_poll(true, interrupt));
    }
    return SW_OK;
}

static sw_status fill(sw_grid *grid, const uint8_t *passable, const uint8_t *transparent, const double *cost,
                      const sw_interrupt *interrupt) {
    grid->terrain = sw_allocate((size_t)grid->cell_count, sizeof *grid->terrain);
    grid->moves = sw_allocate((size_t)grid->cell_count, sizeof *grid->moves);
    if (grid->terrain == NULL || grid->moves == NULL) {
        return SW_NO_MEMORY;
    }
    for (int direction = 0; direction < 8; direction++) {
        grid->step[direction] = SW_STEP_Y[direction] * grid->stride + SW_STEP_X[direction];
    }
    copy_terrain(grid, passable, transparent);
    if (cost != NULL) {
        SW_TRY(copy_costs(grid, cost, interrupt));
    }
    sw_grid_find_all_moves(grid);
    return sw_grid_find_regions(grid, interrupt);
}

sw_status sw_grid_create(int32_t width, int32_t height, const uint8_t *passable, const uint8_t *transparent,
                         const double *cost, const sw_interrupt *interrupt, sw_grid **grid) {
    *grid = NULL;
    if (width < 1 || height < 1 || width > SW_GRID_MAX_SIDE || height > SW_GRID_MAX_SIDE) {
        return SW_INVALID;
    }
    sw_grid *made = sw_allocate(1, sizeof *made);
    if (made == NULL) {
        return SW_NO_MEMORY;
    }
    *made = (sw_grid){.width = width,
                      .height = height,
                      .stride = width + 2,
                      .cell_count = (width + 2) * (height + 2),
                      .min_cost = 1,
                      .max_cost = 1,
                      .row_reciprocal = ((uint64_t)1 << SW_ROW_RECIPROCAL_BITS) / (uint64_t)(width + 2) + 1};
    sw_status status = fill(made, passable, transparent, cost, interrupt);
    if (status == SW_OK) {
        *grid = made;
    } else {
        sw_grid_destroy(made);
    }
    return status;
}

void sw_grid_destroy(sw_grid *grid) {
    if (grid != NULL) {
        sw_free(grid->terrain);
        sw_free(grid->moves);
        sw_free(grid->region);
        sw_free(grid->cost);
        sw_free(grid);
    }
}

/* Rows are taken outwards from the goal's, and each only as far as it could hold a cell that is as near. */
int32_t sw_grid_nearest(const sw_grid *grid, int32_t start, int32_t goal, int32_t cells[SW_MAX_NEAREST]) {
    int32_t goal_x = sw_grid_x(grid, goal), goal_y = sw_grid_y(grid, goal);
    int32_t least = INT32_MAX, count = 0;
    for (int32_t y = 0; y < grid->height && y * y <= least; y++) {
        for (int32_t x = 0; x < grid->width && x * x + y * y <= least; x++) {
            for (int corner = 0; corner < 4; corner++) {
                bool west = corner & 1, north = corner & 2;
                int32_t cell = sw_grid_floor_cell(grid, goal_x + (west ? -x : x), goal_y + (north ? -y : y));
                if (grid->region[cell] == grid->region[start] && !(west && x == 0) && !(north && y == 0)) {
                    count = x * x + y * y < least ? 0 : count;
                    least = x * x + y * y;
                    cells[count++] = cell;
                }
            }
        }
    }
    return count;
}

void sw_grid_find_all_moves(sw_grid *grid) {
    for (int32_t y = 0; y < grid->height; y++) {
        sw_grid_find_moves(grid, sw_grid_cell(grid, 0, y), grid->width);
    }
}
