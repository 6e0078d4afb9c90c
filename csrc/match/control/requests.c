#include "match/control/requests.h"

#include "base/memory.h"
#include "match/navigation/distances.h"

/* The fields that are kept have no more cells than this between them, which is some 200 MB. */
#define MAX_KEPT_CELLS 8000000
#define ANY_REGION 0

void sw_navigator_clear(sw_navigator *navigator) {
    while (navigator->count > 0) {
        sw_search_destroy(navigator->fields[--navigator->count].search);
    }
}

static bool is_in_region(const sw_grid *grid, int32_t cell, int32_t region) {
    return region == ANY_REGION ? sw_is_passable(grid, cell) : grid->region[cell] == region;
}

static double clamp(double value, int32_t size) {
    return value < 0 ? 0 : value < size ? value : size - 0.5;
}

/* The cell of the region whose centre is nearest. It looks in ever larger squares, and gives 0 if it is
 * interrupted. */
static int32_t nearest_cell(const sw_navigator *navigator, const double *position, int32_t region) {
    const sw_grid *grid = navigator->grid;
    double x = clamp(position[0], grid->width), y = clamp(position[1], grid->height), least = INFINITY;
    int32_t column = (int32_t)x, row = (int32_t)y, best = sw_grid_cell(grid, column, row);
    if (is_in_region(grid, best, region)) {
        return best;
    }
    best = 0;
    for (int32_t ring = 1; ring < SW_GRID_MAX_SIDE && (ring - 0.5) * (ring - 0.5) < least; ring++) {
        if (sw_poll_row(ring, navigator->interrupt) != SW_OK) {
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

/* A field to write over. One that the last round did not use is better than a new one, which is slow to make.
 * With no room for another it is always the same one, so that the others serve again in the next round. */
static sw_status spare_field(sw_navigator *navigator, sw_kept_field **spare) {
    *spare = navigator->fields;
    for (int32_t i = 0; i < navigator->count; i++) {
        *spare = &navigator->fields[i];
        if ((*spare)->goal == 0 || (*spare)->used_in < navigator->round - 1) {
            return SW_OK;
        }
    }
    if (navigator->count < SW_NAVIGATOR_FIELDS &&
        navigator->count <= MAX_KEPT_CELLS / navigator->grid->cell_count) {
        *spare = &navigator->fields[navigator->count];
        SW_TRY(sw_search_create(navigator->grid, &(*spare)->search));
        navigator->count++;
    }
    return SW_OK;
}

static sw_status field_to(sw_navigator *navigator, const int32_t *goals, int32_t count,
                          sw_kept_field **field) {
    sw_kept_field *found = NULL;
    for (int32_t i = 0; count == 1 && i < navigator->count; i++) {
        found = navigator->fields[i].goal == goals[0] ? &navigator->fields[i] : found;
    }
    if (found == NULL) {
        SW_TRY(spare_field(navigator, &found));
        sw_distance_begin(found->search, goals, count, true);
        found->goal = count == 1 ? goals[0] : 0;
    }
    sw_search_set_interrupt(found->search, navigator->interrupt);
    found->used_in = navigator->round;
    *field = found;
    return SW_OK;
}

static sw_status check_field(sw_kept_field *field) {
    if (sw_search_was_interrupted(field->search)) {
        field->goal = 0;
        return SW_INTERRUPTED;
    }
    return SW_OK;
}

static bool are_finite(const double *positions, int64_t count) {
    bool finite = true;
    for (int64_t i = 0; i < 2 * count; i++) {
        finite &= isfinite(positions[i]) != 0;
    }
    return finite;
}

/* Within the goal's cell: straight there, and no further. An agent that is as near as it gets stands. */
static sw_vec arrive(const sw_squad *squad, int32_t id, const double *goal) {
    const sw_grid *grid = squad->match->grid;
    int32_t cell = squad->match->agents.cell[id];
    if (floor(goal[0]) != sw_grid_x(grid, cell) || floor(goal[1]) != sw_grid_y(grid, cell)) {
        return (sw_vec){0, 0};
    }
    sw_vec offset = sw_subtract((sw_vec){(float)goal[0], (float)goal[1]}, sw_position(squad->match, id));
    return sw_truncate(sw_scale(offset, SW_TICKS_PER_SECOND / sw_max(squad->unit->speed, 1e-3F)));
}

sw_status sw_navigator_toward(sw_navigator *navigator, const sw_squad *squad, const double *goals,
                              int64_t count, double *directions) {
    const sw_match *match = squad->match;
    if ((count != 1 && count != squad->state->alive) || !are_finite(goals, count)) {
        return SW_INVALID;
    }
    sw_kept_field *field = NULL;
    int32_t region = ANY_REGION, goal_cell = 0;
    for (ptrdiff_t i = 0; i < squad->state->alive; i++) {
        int32_t id = squad->living[i], cell = match->agents.cell[id];
        const double *goal = count == 1 ? goals : goals + 2 * i;
        if (field == NULL || count > 1 || match->grid->region[cell] != region) {
            SW_TRY(field == NULL ? SW_OK : check_field(field));
            region = match->grid->region[cell];
            goal_cell = nearest_cell(navigator, goal, region);
            bool stop = goal_cell == 0 || sw_poll_row((int)i, navigator->interrupt) != SW_OK;
            SW_TRY(stop ? SW_INTERRUPTED : field_to(navigator, &goal_cell, 1, &field));
        }
        sw_vec heading = cell == goal_cell ? arrive(squad, id, goal) : sw_downhill(match, field->search, id);
        directions[2 * i] = heading.x;
        directions[2 * i + 1] = heading.y;
    }
    return field == NULL ? SW_OK : check_field(field);
}

static sw_status fill(sw_navigator *navigator, const double *positions, int32_t count, int32_t *cells,
                      double *costs) {
    for (ptrdiff_t i = 0; i < count; i++) {
        cells[i] = nearest_cell(navigator, positions + 2 * i, ANY_REGION);
        SW_TRY(cells[i] == 0 ? SW_INTERRUPTED : sw_poll_row((int)(i / 64), navigator->interrupt));
    }
    sw_kept_field *field;
    SW_TRY(field_to(navigator, cells, count, &field));
    sw_distance_fill(field->search, costs);
    return check_field(field);
}

sw_status sw_navigator_distances(sw_navigator *navigator, const double *positions, int64_t count,
                                 double *costs) {
    if (count > INT32_MAX || !are_finite(positions, count)) {
        return SW_INVALID;
    }
    int32_t *cells = sw_allocate((size_t)count, sizeof *cells);
    sw_status status =
        cells == NULL ? SW_NO_MEMORY : fill(navigator, positions, (int32_t)count, cells, costs);
    sw_free(cells);
    return status;
}
