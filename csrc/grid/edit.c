#include "grid/edit.h"

#include "base/memory.h"

#include <string.h>

#define BLOCKS_PER_CHECK 8192
#define CHANGES_PER_CHECK 256

static const size_t BYTES_PER_CELL[SW_LAYER_COUNT] = {1, 1, sizeof(double), sizeof(sw_jumps)};

static void stamp(sw_edition *edition, int layer, int32_t cell) {
    if (edition->stamps[layer] != NULL) {
        sw_stamp((sw_stamps){edition->stamps[layer], edition->number}, cell, BYTES_PER_CELL[layer]);
    }
}

static void drop_layer(sw_edition *edition, int layer, void *array) {
    sw_free(array);
    sw_free(edition->stamps[layer]);
    edition->stamps[layer] = NULL;
}

/* Returns `target` with the contents of `source`, in new memory if it was NULL. It copies nothing unless
 * `status` is SW_OK. */
static void *copy_layer(const sw_edition *from, const void *source, sw_edition *to, void *target, int layer,
                        const sw_interrupt *interrupt, sw_status *status) {
    if (source == NULL) {
        drop_layer(to, layer, target);
        return NULL;
    }
    size_t size = (size_t)from->grid->cell_count * BYTES_PER_CELL[layer];
    size_t blocks = (size + SW_BLOCK_BYTES - 1) / SW_BLOCK_BYTES;
    target = target == NULL ? sw_allocate(size, 1) : target;
    uint64_t *held = to->stamps[layer] == NULL ? sw_allocate(blocks, sizeof *held) : to->stamps[layer];
    to->stamps[layer] = held;
    if (target == NULL || held == NULL) {
        *status = SW_NO_MEMORY;
    }
    const uint64_t *stamps = from->stamps[layer], number = from->number;
    for (size_t first = 0; *status == SW_OK && first < blocks; first += BLOCKS_PER_CHECK) {
        size_t end = blocks - first < BLOCKS_PER_CHECK ? blocks : first + BLOCKS_PER_CHECK;
        for (size_t block = first; block < end; block++) {
            uint64_t wanted = stamps == NULL ? number : stamps[block];
            if (held[block] != wanted) {
                size_t at = block * SW_BLOCK_BYTES,
                       length = size - at < SW_BLOCK_BYTES ? size - at : SW_BLOCK_BYTES;
                memcpy((char *)target + at, (const char *)source + at, length);
                held[block] = wanted;
            }
        }
        *status = end < blocks && sw_interrupted(interrupt) ? SW_INTERRUPTED : SW_OK;
    }
    return target;
}

static sw_status copy_edition(const sw_edition *from, const sw_jumps *jumps, const sw_interrupt *interrupt,
                              sw_edition *to) {
    if (to->grid == NULL && (to->grid = sw_allocate(1, sizeof *to->grid)) == NULL) {
        return SW_NO_MEMORY;
    }
    const sw_grid *source = from->grid, old = *to->grid;
    sw_grid *grid = to->grid;
    sw_status status = SW_OK;
    *grid = *source;
    grid->region = NULL;
    grid->terrain = copy_layer(from, source->terrain, to, old.terrain, SW_LAYER_TERRAIN, interrupt, &status);
    grid->moves = copy_layer(from, source->moves, to, old.moves, SW_LAYER_MOVES, interrupt, &status);
    grid->cost = copy_layer(from, source->cost, to, old.cost, SW_LAYER_COST, interrupt, &status);
    to->jumps = copy_layer(from, jumps, to, to->jumps, SW_LAYER_JUMPS, interrupt, &status);
    to->cheapest = from->cheapest;
    to->dearest = from->dearest;
    return status;
}

static void count_cost(sw_edition *edition, double cost) {
    sw_grid *grid = edition->grid;
    if (cost < grid->min_cost) {
        grid->min_cost = cost;
        edition->cheapest = 0;
    }
    if (cost > grid->max_cost) {
        grid->max_cost = cost;
        edition->dearest = 0;
    }
    edition->cheapest += cost == grid->min_cost;
    edition->dearest += cost == grid->max_cost;
}

static sw_status recount_costs(sw_edition *edition, const sw_interrupt *interrupt) {
    sw_grid *grid = edition->grid;
    grid->min_cost = SW_GRID_MAX_COST;
    grid->max_cost = 0;
    edition->cheapest = edition->dearest = 0;
    for (int32_t y = 0; y < grid->height; y++) {
        for (int32_t cell = sw_grid_cell(grid, 0, y), end = cell + grid->width; cell < end; cell++) {
            if (grid->terrain[cell] & SW_PASSABLE) {
                count_cost(edition, grid->cost[cell]);
            }
        }
        SW_TRY(sw_poll_row(y, interrupt));
    }
    return SW_OK;
}

/* The searches need the exact range of costs. It takes a pass over the map only when the last cell at one
 * end of it has gone. */
static sw_status settle_costs(sw_edition *edition, bool counted, const sw_interrupt *interrupt) {
    sw_grid *grid = edition->grid;
    if (grid->cost != NULL && (!counted || edition->cheapest == 0 || edition->dearest == 0)) {
        SW_TRY(recount_costs(edition, interrupt));
    }
    if (grid->max_cost == 0 || (grid->min_cost == 1 && grid->max_cost == 1)) {
        drop_layer(edition, SW_LAYER_COST, grid->cost);
        grid->cost = NULL;
        grid->min_cost = grid->max_cost = 1;
        edition->cheapest = edition->dearest = 0;
    }
    return SW_OK;
}

static sw_status change_cell(sw_edition *edition, sw_change change) {
    sw_grid *grid = edition->grid;
    if (grid->cost == NULL && change.cost != 1) {
        if ((grid->cost = sw_allocate((size_t)grid->cell_count, sizeof *grid->cost)) == NULL) {
            return SW_NO_MEMORY;
        }
        for (int32_t cell = 0; cell < grid->cell_count; cell++) {
            grid->cost[cell] = 1;
        }
    }
    if (grid->cost != NULL) {
        if (grid->terrain[change.cell] & SW_PASSABLE) {
            edition->cheapest -= grid->cost[change.cell] == grid->min_cost;
            edition->dearest -= grid->cost[change.cell] == grid->max_cost;
        }
        if (change.terrain & SW_PASSABLE) {
            count_cost(edition, change.cost);
        }
        grid->cost[change.cell] = change.cost;
        stamp(edition, SW_LAYER_COST, change.cell);
    }
    grid->terrain[change.cell] = change.terrain;
    stamp(edition, SW_LAYER_TERRAIN, change.cell);
    return SW_OK;
}

static void mend_moves(sw_edition *edition, int32_t cell) {
    sw_grid *grid = edition->grid;
    int32_t x = sw_grid_x(grid, cell), y = sw_grid_y(grid, cell);
    int32_t left = x - (x > 0), right = x + (x < grid->width - 1);
    for (int32_t row = y - (y > 0); row <= y + (y < grid->height - 1); row++) {
        sw_grid_find_moves(grid, sw_grid_cell(grid, left, row), right - left + 1);
        stamp(edition, SW_LAYER_MOVES, sw_grid_cell(grid, left, row));
        stamp(edition, SW_LAYER_MOVES, sw_grid_cell(grid, right, row));
    }
}

sw_status sw_edition_edit(const sw_edition *from, const sw_change *changes, size_t count, uint64_t number,
                          const sw_interrupt *interrupt, sw_edition *to) {
    to->number = number;
    SW_TRY(copy_edition(from, sw_edit_is_small(from->grid, count) ? from->jumps : NULL, interrupt, to));
    for (size_t i = 0; i < count; i++) {
        SW_TRY(change_cell(to, changes[i]));
        mend_moves(to, changes[i].cell);
        if (to->jumps != NULL) {
            sw_stamps stamps = {to->stamps[SW_LAYER_JUMPS], number};
            sw_jumps_mend(to->grid, changes[i].cell, to->jumps, stamps);
        }
        SW_TRY(sw_poll(i % CHANGES_PER_CHECK == CHANGES_PER_CHECK - 1, interrupt));
    }
    return settle_costs(to, from->cheapest > 0, interrupt);
}

void sw_edition_clear(sw_edition *edition) {
    sw_grid_destroy(edition->grid);
    sw_free(edition->jumps);
    for (int layer = 0; layer < SW_LAYER_COUNT; layer++) {
        sw_free(edition->stamps[layer]);
    }
    *edition = (sw_edition){0};
}
