#include "match/world/ground.h"

#include "base/memory.h"
#include "match/world/terrain.h"

#include <string.h>

/* `squares` holds the side of the largest square of floor that ends in each cell, at its bottom right. */
static sw_status erode(const sw_grid *map, int32_t side, const sw_interrupt *interrupt, sw_grid **grid) {
    size_t area = (size_t)map->width * map->height;
    uint8_t *squares = sw_allocate(map->cell_count, 1), *fits = sw_allocate(area, 1);
    double *cost = map->cost == NULL ? NULL : sw_allocate(area, sizeof *cost);
    bool allocated = squares != NULL && fits != NULL && (cost != NULL || map->cost == NULL);
    sw_status status = allocated ? SW_OK : SW_NO_MEMORY;
    for (int32_t y = 0, back = side / 2; status == SW_OK && y < map->height; y++) {
        for (int32_t x = 0, cell = sw_grid_cell(map, 0, y); x < map->width; x++, cell++) {
            const uint8_t *above = squares + cell - map->stride;
            uint8_t least = above[-1] < above[0] ? above[-1] : above[0];
            least = squares[cell - 1] < least ? squares[cell - 1] : least;
            squares[cell] = sw_is_passable(map, cell) ? least + (least < side) : 0;
            if (squares[cell] == side) {
                fits[(y - back) * map->width + x - back] = true;
            }
            if (cost != NULL) {
                cost[y * map->width + x] = map->cost[cell];
            }
        }
        status = sw_poll_row(y, interrupt);
    }
    if (status == SW_OK) {
        status = sw_grid_create(map->width, map->height, fits, fits, cost, interrupt, grid);
    }
    sw_free(squares);
    sw_free(fits);
    sw_free(cost);
    return status;
}

/* Lets the queue's cells from `first` to `end` pass their nearest on in one direction. Returns its length. */
static int32_t pass_on(const sw_grid *map, int direction, int32_t *nearest, int32_t *queue, int32_t first,
                       int32_t end, int32_t count) {
    for (int32_t i = first; i < end; i++) {
        int32_t next = queue[i] + map->step[direction];
        if (map->moves[queue[i]] >> direction & 1 && nearest[next] == 0) {
            nearest[next] = nearest[queue[i]];
            queue[count++] = next;
        }
    }
    return count;
}

/* Floods the map from where the body fits, a ring at a time, so what lies behind a door leads to the door. */
static sw_status find_nearest(const sw_grid *map, sw_ground *ground, const sw_interrupt *interrupt) {
    size_t size = (size_t)map->cell_count * sizeof *ground->nearest;
    int32_t *nearest = ground->nearest =
        ground->nearest == NULL ? sw_allocate(size, 1) : memset(ground->nearest, 0, size);
    int32_t *queue = sw_allocate(map->cell_count, sizeof *queue), count = 0;
    sw_status status = nearest == NULL || queue == NULL ? SW_NO_MEMORY : SW_OK;
    for (int32_t cell = 0; status == SW_OK && cell < map->cell_count; cell++) {
        int32_t region = ground->grid->region[cell];
        if (region != 0 && (ground->region == 0 || region == ground->region)) {
            nearest[cell] = queue[count++] = cell;
        }
    }
    /* The middle of an even square is four cells: its own, and those to the east and south. */
    for (int direction = 0; ground->side % 2 == 0 && direction < 2; direction++) {
        count = pass_on(map, direction, nearest, queue, 0, count, count);
    }
    for (int32_t first = 0, end = count; status == SW_OK && first < end; first = end, end = count) {
        for (int direction = 0; direction < 8; direction++) {
            count = pass_on(map, direction, nearest, queue, first, end, count);
        }
        status = sw_interrupted(interrupt) ? SW_INTERRUPTED : SW_OK;
    }
    sw_free(queue);
    return status;
}

/* Squads share equal grounds. One that keeps to a region borrows the grid of the `whole`. */
static sw_status find_ground(sw_scenario *scenario, int32_t side, const sw_ground *whole, int32_t region,
                             const sw_interrupt *interrupt, const sw_ground **found) {
    for (*found = scenario->grounds; *found != NULL; *found = (*found)->next) {
        if ((*found)->side == side && (*found)->region == region) {
            return SW_OK;
        }
    }
    sw_ground *made = sw_allocate(1, sizeof *made);
    if (made == NULL) {
        return SW_NO_MEMORY;
    }
    *made = (sw_ground){
        .next = scenario->grounds, .side = side, .shift = side % 2 == 0 ? 0.5F : 0, .region = region};
    *found = scenario->grounds = made;
    sw_grid *grid = NULL;
    SW_TRY(whole == NULL ? erode(scenario->grid, side, interrupt, &grid) : SW_OK);
    made->grid = whole == NULL ? grid : whole->grid;
    return find_nearest(scenario->grid, made, interrupt);
}

sw_status sw_renew_ground(const sw_grid *map, sw_ground *ground) {
    sw_grid *fresh, *own = (sw_grid *)ground->grid;
    SW_TRY(erode(map, ground->side, NULL, &fresh));
    bool has_room = false;
    for (int32_t cell = 0; cell < map->cell_count; cell++) {
        has_room |= sw_is_passable(fresh, cell);
    }
    if (own != NULL) {
        sw_grid old = *own;
        *own = has_room ? *fresh : old;
        *fresh = has_room ? old : *fresh;
        sw_grid_destroy(fresh);
    }
    ground->grid = own == NULL ? fresh : own;
    return find_nearest(map, ground, NULL);
}

bool sw_large_body_covers(const sw_ground *ground, int32_t cell) {
    const sw_grid *grid = ground->grid;
    int32_t own = ground->nearest[cell], before = (ground->side - 1) / 2;
    int32_t x = sw_grid_x(grid, cell) - sw_grid_x(grid, own) + before;
    int32_t y = sw_grid_y(grid, cell) - sw_grid_y(grid, own) + before;
    return own != 0 && x >= 0 && y >= 0 && x < ground->side && y < ground->side;
}

/* Keeps the spawn cells on which the body can stand. If there is none, or they are a list, it may stand
 * beside one that it covers. Returns false, with nothing changed, if that leaves an agent without a cell. */
static bool fit_spawn(sw_squad_plan *plan, const sw_ground *ground) {
    int32_t *cells = (int32_t *)plan->spawn_cells, count = plan->spawn_cell_count, exact = 0, covered = 0;
    for (int32_t i = 0; i < count; i++) {
        exact += ground->nearest[cells[i]] == cells[i];
        covered += sw_can_cover(ground, cells[i]);
    }
    if (covered < (plan->spawns_in_turn ? count : 1)) {
        return false;
    }
    bool may_move = plan->spawns_in_turn || exact == 0;
    plan->spawn_cell_count = 0;
    for (int32_t i = 0; i < count; i++) {
        if (may_move ? sw_can_cover(ground, cells[i]) : ground->nearest[cells[i]] == cells[i]) {
            cells[plan->spawn_cell_count++] = ground->nearest[cells[i]];
        }
    }
    return true;
}

sw_status sw_plan_set_ground(sw_scenario *scenario, sw_squad_plan *plan, const sw_interrupt *interrupt) {
    int32_t side = sw_ground_side(&plan->unit);
    if (side == 1 || plan->count == 0) {
        return SW_OK;
    }
    const sw_ground *whole;
    SW_TRY(find_ground(scenario, side, NULL, 0, interrupt, &whole));
    if (!fit_spawn(plan, whole)) {
        return plan->unit.speed == 0 ? SW_OK : SW_INVALID;
    }
    /* A squad that starts in one region never leaves it, so only that region should stand for its goals. */
    int32_t region = whole->grid->region[plan->spawn_cells[0]];
    for (int32_t i = 1; i < plan->spawn_cell_count; i++) {
        region = whole->grid->region[plan->spawn_cells[i]] == region ? region : 0;
    }
    return find_ground(scenario, side, whole, region, interrupt, &plan->ground);
}

void sw_free_grounds(sw_scenario *scenario) {
    while (scenario->grounds != NULL) {
        sw_ground *ground = scenario->grounds;
        scenario->grounds = ground->next;
        sw_grid_destroy(ground->region == 0 ? (sw_grid *)ground->grid : NULL);
        sw_free(ground->nearest);
        sw_free(ground);
    }
}

static bool is_in_region(const sw_grid *grid, int32_t cell, int32_t region) {
    return region == SW_ANY_REGION ? sw_is_passable(grid, cell) : grid->region[cell] == region;
}

static double clamp(double value, int32_t size) {
    return value < 0 ? 0 : value < size ? value : size - 0.5;
}

/* It looks in ever larger squares. */
int32_t sw_nearest_floor(const sw_ground *ground, const double *position, int32_t region,
                         const sw_interrupt *interrupt) {
    const sw_grid *grid = ground->grid;
    double shift = ground->shift;
    double x = clamp(position[0] - shift, grid->width), y = clamp(position[1] - shift, grid->height),
           least = INFINITY;
    int32_t column = (int32_t)x, row = (int32_t)y, best = sw_grid_cell(grid, column, row);
    if (is_in_region(grid, best, region)) {
        return best;
    }
    best = 0;
    for (int32_t ring = 1; (ring < grid->width || ring < grid->height) && (ring - 0.5) * (ring - 0.5) < least;
         ring++) {
        if (sw_poll_row(ring, interrupt) != SW_OK) {
            return 0;
        }
        for (int32_t down = -ring; down <= ring; down++) {
            int32_t step = down == -ring || down == ring ? 1 : 2 * ring;
            for (int32_t across = -ring; across <= ring; across += step) {
                int32_t cell = sw_grid_floor_cell(grid, column + across, row + down);
                double dx = column + across + 0.5 - x, dy = row + down + 0.5 - y;
                if (is_in_region(grid, cell, region) && dx * dx + dy * dy < least) {
                    least = dx * dx + dy * dy;
                    best = cell;
                }
            }
        }
    }
    return best;
}
