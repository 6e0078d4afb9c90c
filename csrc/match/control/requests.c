#include "match/control/requests.h"

#include "base/memory.h"
#include "match/control/arrival.h"
#include "match/control/controller.h"
#include "match/navigation/distances.h"
#include "match/record/recording.h"

#define ANY_REGION 0
/* Values of a field that are drawn at a time. */
#define CHUNK 2048

static int32_t noted(sw_view *view, sw_status status) {
    if (status != SW_OK && status != SW_INVALID) {
        view->failure = status;
    }
    return (int32_t)status;
}

static sw_vec to_vec(const double *pair) {
    return (sw_vec){(float)pair[0], (float)pair[1]};
}

static bool are_finite(const double *positions, int64_t count) {
    bool finite = true;
    for (int64_t i = 0; i < 2 * count; i++) {
        finite &= isfinite(positions[i]) != 0;
    }
    return finite;
}

static bool is_in_region(const sw_grid *grid, int32_t cell, int32_t region) {
    return region == ANY_REGION ? sw_is_passable(grid, cell) : grid->region[cell] == region;
}

static double clamp(double value, int32_t size) {
    return value < 0 ? 0 : value < size ? value : size - 0.5;
}

/* The cell of the region whose centre is nearest. It looks in ever larger squares, and gives 0 if it is
 * interrupted. */
static int32_t nearest_cell(const sw_view *view, const double *position, int32_t region) {
    const sw_grid *grid = view->squad->ground.grid;
    double shift = view->squad->ground.shift;
    double x = clamp(position[0] - shift, grid->width), y = clamp(position[1] - shift, grid->height),
           least = INFINITY;
    int32_t column = (int32_t)x, row = (int32_t)y, best = sw_grid_cell(grid, column, row);
    if (is_in_region(grid, best, region)) {
        return best;
    }
    best = 0;
    for (int32_t ring = 1; ring < SW_GRID_MAX_SIDE && (ring - 0.5) * (ring - 0.5) < least; ring++) {
        if (sw_poll_row(ring, view->interrupt) != SW_OK) {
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

/* Whether the agent can go straight to a goal in `goal_cell`. From just outside that cell it must, or a goal
 * on the cell's edge would send it to and fro. */
static bool is_at_hand(const sw_squad *squad, int32_t id, const double *goal, int32_t goal_cell) {
    const sw_grid *grid = squad->ground.grid;
    double shift = squad->ground.shift;
    sw_vec position = sw_position(squad->match, id);
    return fabs(goal[0] - position.x) <= 1 && fabs(goal[1] - position.y) <= 1 &&
           floor(goal[0] - shift) == sw_grid_x(grid, goal_cell) &&
           floor(goal[1] - shift) == sw_grid_y(grid, goal_cell) &&
           (squad->match->agents.cell[id] == goal_cell || sw_body_can_walk(squad, position, to_vec(goal)));
}

/* Straight there, and no further. */
static sw_vec arrive(const sw_squad *squad, int32_t id, const double *goal) {
    sw_vec offset = sw_subtract(to_vec(goal), sw_position(squad->match, id));
    float stride = sw_min(sw_stride_on(squad->ground.grid, squad->unit, squad->match->agents.cell[id]), 1);
    return sw_truncate(sw_scale(offset, 1 / sw_max(stride, 1e-6F)));
}

/* Stops those who find their goal taken by a mate, unless they have yet to set foot in the squad's zone. */
static void stop_behind_arrived(const sw_squad *squad, const double *goals, int64_t count,
                                double *directions) {
    const sw_match *match = squad->match;
    for (ptrdiff_t i = 0; i < squad->state->alive; i++) {
        int32_t id = squad->living[i];
        sw_vec goal = to_vec(count == 1 ? goals : goals + 2 * i);
        bool is_there = sw_length(sw_subtract(goal, sw_position(match, id))) < squad->unit->radius;
        bool may_join = squad->plan->goal_zone == NULL || match->agents.reached[id];
        match->arrivals[id] = (sw_arrival){goal,
                                           is_there   ? SW_AT_GOAL
                                           : may_join ? SW_MAY_JOIN
                                                      : SW_ON_ITS_WAY,
                                           SW_NOBODY};
    }
    sw_join_arrived(squad, true);
    for (ptrdiff_t i = 0; i < squad->state->alive; i++) {
        if (match->arrivals[squad->living[i]].state == SW_JOINED) {
            directions[2 * i] = directions[2 * i + 1] = 0;
        }
    }
}

static sw_status status_of(const sw_search *field) {
    return field != NULL && sw_search_was_interrupted(field) ? SW_INTERRUPTED : SW_OK;
}

static sw_status toward(sw_view *view, const double *goals, int64_t count, double *directions) {
    sw_squad *squad = view->squad;
    const sw_match *match = squad->match;
    sw_search *field = NULL;
    int32_t region = ANY_REGION, goal_cell = 0;
    bool any_arrives = false;
    for (ptrdiff_t i = 0; i < squad->state->alive; i++) {
        int32_t id = squad->living[i], cell = match->agents.cell[id];
        const double *goal = count == 1 ? goals : goals + 2 * i;
        if (field == NULL || count > 1 || squad->ground.grid->region[cell] != region) {
            SW_TRY(status_of(field));
            region = squad->ground.grid->region[cell];
            goal_cell = nearest_cell(view, goal, region);
            SW_TRY(goal_cell == 0 ? SW_INTERRUPTED : sw_poll_row((int)i, view->interrupt));
            SW_TRY(sw_request_field(squad, &goal_cell, 1, view->interrupt, &field));
        }
        bool at_hand = is_at_hand(squad, id, goal, goal_cell);
        sw_vec heading = at_hand ? arrive(squad, id, goal) : sw_downhill(squad, field, id);
        any_arrives |= at_hand || cell == goal_cell;
        directions[2 * i] = heading.x;
        directions[2 * i + 1] = heading.y;
    }
    if (any_arrives) {
        stop_behind_arrived(squad, goals, count, directions);
    }
    return status_of(field);
}

int32_t sw_request_toward(sw_view *view, const double *goals, int64_t count, double *directions) {
    if ((count != 1 && count != view->squad->state->alive) || !are_finite(goals, count)) {
        return SW_INVALID;
    }
    return noted(view, toward(view, goals, count, directions));
}

/* The middle of a large body may be over any cell that it can cover, so those have a cost too. */
static void fill_margins(const sw_ground *ground, double *costs) {
    const sw_grid *grid = ground->grid;
    for (int32_t y = 0; y < grid->height; y++) {
        for (int32_t x = 0, cell = sw_grid_cell(grid, 0, y); x < grid->width; x++, cell++) {
            if (!sw_is_passable(grid, cell) && sw_can_cover(ground, cell)) {
                int32_t own_x = sw_grid_x(grid, ground->nearest[cell]),
                        own_y = sw_grid_y(grid, ground->nearest[cell]);
                float aside = sw_length((sw_vec){(float)(x - own_x), (float)(y - own_y)});
                costs[y * grid->width + x] = costs[own_y * grid->width + own_x] + aside;
            }
        }
    }
}

static sw_status fill_costs(sw_view *view, const double *positions, int32_t count, int32_t *cells,
                            double *costs) {
    for (ptrdiff_t i = 0; i < count; i++) {
        cells[i] = nearest_cell(view, positions + 2 * i, ANY_REGION);
        SW_TRY(cells[i] == 0 ? SW_INTERRUPTED : sw_poll_row((int)(i / 64), view->interrupt));
    }
    sw_search *field;
    SW_TRY(sw_request_field(view->squad, cells, count, view->interrupt, &field));
    sw_distance_fill(field, costs);
    if (sw_is_large(view->squad)) {
        fill_margins(&view->squad->ground, costs);
    }
    return status_of(field);
}

int32_t sw_request_distances(sw_view *view, const double *positions, int64_t count, double *costs) {
    if (count > INT32_MAX || !are_finite(positions, count)) {
        return SW_INVALID;
    }
    int32_t *cells = sw_allocate((size_t)count, sizeof *cells);
    sw_status status =
        cells == NULL ? SW_NO_MEMORY : fill_costs(view, positions, (int32_t)count, cells, costs);
    sw_free(cells);
    return noted(view, status);
}

int32_t sw_request_visible(sw_view *view, const double *a, const double *b) {
    const sw_grid *grid = view->squad->match->grid;
    return are_finite(a, 1) && are_finite(b, 1) ? sw_can_see(grid, to_vec(a), to_vec(b)) : -1;
}

double sw_request_random(sw_view *view) {
    return (double)(sw_random_word(&view->random) >> 11) * 0x1p-53;
}

int32_t sw_request_is_recording(sw_view *view) {
    return sw_is_recording(view->squad->match);
}

int32_t sw_request_draw_line(sw_view *view, const double *points, int64_t count) {
    if (count >= INT32_MAX) { /* the recording adds a point */
        return SW_INVALID;
    }
    sw_vec *line = sw_allocate((size_t)count, sizeof *line);
    if (line == NULL) {
        return noted(view, SW_NO_MEMORY);
    }
    for (int64_t i = 0; i < count; i++) {
        line[i] = to_vec(points + 2 * i);
    }
    sw_record_line(view->squad->match, view->squad, line, (int32_t)count);
    view->squad->state->has_drawn = true;
    sw_free(line);
    return SW_OK;
}

int32_t sw_request_draw_field(sw_view *view, const double *values, int64_t rows, int64_t columns) {
    const sw_grid *grid = view->squad->match->grid;
    if (rows != grid->height || columns != grid->width) {
        return SW_INVALID;
    }
    int32_t cells[CHUNK], size = grid->height * grid->width;
    float chunk[CHUNK];
    for (int32_t start = 0; start < size; start += CHUNK) {
        int32_t count = size - start < CHUNK ? size - start : CHUNK;
        for (int32_t i = 0; i < count; i++) {
            cells[i] = sw_grid_cell(grid, (start + i) % grid->width, (start + i) / grid->width);
            chunk[i] = (float)values[start + i];
        }
        sw_record_field(view->squad->match, view->squad, cells, chunk, count);
    }
    view->squad->state->has_drawn = true;
    return SW_OK;
}

int32_t sw_request_submit(sw_view *view, const double *directions, int64_t rows, int64_t columns) {
    const sw_squad *squad = view->squad;
    if (rows != squad->state->alive || columns != 2) {
        return SW_INVALID;
    }
    for (int64_t i = 0; i < rows; i++) {
        SW_TRY(sw_give_order(squad->match, squad->living[i], directions + 2 * i));
    }
    view->submitted = true;
    return SW_OK;
}
