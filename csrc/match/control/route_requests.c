/* The requests for routes: toward and distances. */
#include "base/memory.h"
#include "match/control/arrival.h"
#include "match/control/requests.h"
#include "match/navigation/distances.h"

/* Whether the agent can go straight to a goal in `goal_cell`. From just outside that cell it must, or a goal
 * on the cell's edge would send it to and fro. */
static bool is_at_hand(const sw_squad *squad, int32_t id, const double *goal, int32_t goal_cell) {
    const sw_grid *grid = squad->ground.grid;
    double shift = squad->ground.shift;
    sw_vec position = sw_position(squad->match, id);
    return fabs(goal[0] - position.x) <= 1 && fabs(goal[1] - position.y) <= 1 &&
           floor(goal[0] - shift) == sw_grid_x(grid, goal_cell) &&
           floor(goal[1] - shift) == sw_grid_y(grid, goal_cell) &&
           (squad->match->agents.cell[id] == goal_cell ||
            sw_body_can_walk(squad, position, sw_pair_at(goal)));
}

/* Straight there, and no further. */
static sw_vec arrive(const sw_squad *squad, int32_t id, const double *goal) {
    sw_vec offset = sw_subtract(sw_pair_at(goal), sw_position(squad->match, id));
    float stride = sw_min(sw_stride_of(squad->match, id), 1);
    return sw_truncate(sw_scale(offset, 1 / sw_max(stride, 1e-6F)));
}

/* Stops those who find their goal taken by a mate, unless they have yet to set foot in the squad's zone. */
static void stop_behind_arrived(const sw_squad *squad, const double *goals, int64_t count,
                                double *directions) {
    const sw_match *match = squad->match;
    for (ptrdiff_t i = 0; i < squad->state->alive; i++) {
        int32_t id = squad->living[i];
        sw_vec goal = sw_pair_at(count == 1 ? goals : goals + 2 * i);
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
    int32_t region = SW_ANY_REGION, goal_cell = 0;
    bool any_arrives = false;
    for (ptrdiff_t i = 0; i < squad->state->alive; i++) {
        int32_t id = squad->living[i], cell = match->agents.cell[id];
        const double *goal = count == 1 ? goals : goals + 2 * i;
        if (field == NULL || count > 1 || squad->ground.grid->region[cell] != region) {
            SW_TRY(status_of(field));
            region = squad->ground.grid->region[cell];
            goal_cell = sw_nearest_floor(&squad->ground, goal, region, view->interrupt);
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

sw_status sw_answer_toward(sw_asking *asking, const sw_argument *given) {
    int64_t count = sw_position_count(given[0].array), alive = asking->view->squad->state->alive;
    if ((count != 1 && count != alive) || !sw_has_shape(given[1].array, alive, 2)) {
        return SW_INVALID;
    }
    return toward(asking->view, given[0].array.data, count, given[1].array.data);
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
        cells[i] = sw_nearest_floor(&view->squad->ground, positions + 2 * i, SW_ANY_REGION, view->interrupt);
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

sw_status sw_answer_distances(sw_asking *asking, const sw_argument *given) {
    const sw_grid *grid = asking->view->squad->match->grid;
    int64_t count = sw_position_count(given[0].array);
    if (count < 0 || count > INT32_MAX || !sw_has_shape(given[1].array, grid->height, grid->width)) {
        return SW_INVALID;
    }
    int32_t *cells = sw_allocate((size_t)count, sizeof *cells);
    sw_status status = cells == NULL ? SW_NO_MEMORY
                                     : fill_costs(asking->view, given[0].array.data, (int32_t)count, cells,
                                                  given[1].array.data);
    sw_free(cells);
    return status;
}
