/* A first pass goes from each waypoint as far along the route as a straight line can. That overshoots
 * corners, so further passes drop each waypoint, or slide it along the route, while that gains anything. */
#include "grid/waypoints.h"

#include "base/memory.h"
#include "grid/sight.h"

#include <math.h>
#include <stdlib.h>

/* Costs that differ by less than this share are equal but for rounding. */
#define TOLERANCE 1e-11

#define WAYPOINTS_PER_CHECK 64

typedef struct route {
    const sw_grid *grid;
    const int32_t *cells;
} route;

/* The mean cost along a clear line that goes `x` and `y` cells from the centre of `cell`. Time runs from 0
 * to `end`, in units that put every crossing of an edge at a whole number. */
static double mean_cost(const sw_grid *grid, int32_t cell, int32_t x, int32_t y) {
    int32_t half_x = y == 0 ? 1 : abs(y), half_y = x == 0 ? 1 : abs(x), end = 2 * half_x * half_y;
    int32_t next_x = x == 0 ? end : half_x, next_y = y == 0 ? end : half_y;
    double mean = 0, per_time = 1.0 / end;
    for (int32_t time = 0; time < end;) {
        int32_t until = next_x < next_y ? next_x : next_y;
        until = until < end ? until : end;
        mean += (until - time) * per_time * grid->cost[cell];
        time = until;
        if (next_x == time) {
            cell += x > 0 ? 1 : -1;
            next_x += 2 * half_x;
        }
        if (next_y == time) {
            cell += y > 0 ? grid->stride : -grid->stride;
            next_y += 2 * half_y;
        }
    }
    return mean;
}

/* The cost of the line between two places on the route; INFINITY if it is blocked or exceeds `limit`. */
static double line_cost(route r, int32_t from, int32_t to, double limit) {
    const sw_grid *grid = r.grid;
    int32_t ax = sw_grid_x(grid, r.cells[from]), ay = sw_grid_y(grid, r.cells[from]);
    int32_t bx = sw_grid_x(grid, r.cells[to]), by = sw_grid_y(grid, r.cells[to]), x = bx - ax, y = by - ay;
    double length = sqrt(x * x + y * y), cost = length * grid->min_cost;
    if (cost > limit || !sw_line_is_clear(grid, ax + 0.5F, ay + 0.5F, bx + 0.5F, by + 0.5F, SW_PASSABLE)) {
        return INFINITY;
    }
    cost = sw_grid_is_uniform(grid) ? cost : length * mean_cost(grid, r.cells[from], x, y);
    return cost <= limit ? cost : INFINITY;
}

/* A far place that one line reaches at no extra cost. The stride doubles until a line fails, then halves. */
static int32_t farthest_line(route r, int32_t from, int32_t last) {
    int32_t to = from + 1;
    double cost = line_cost(r, from, to, INFINITY);
    bool growing = true;
    for (int32_t stride = 1; stride > 0 && to < last; stride = growing ? 2 * stride : stride / 2) {
        int32_t further = last - to < stride ? last : to + stride;
        double limit = cost;
        for (int32_t i = to; i < further; i++) {
            limit += line_cost(r, i, i + 1, INFINITY);
        }
        double direct = line_cost(r, from, further, limit * (1 + TOLERANCE));
        if (direct < INFINITY) {
            to = further;
            cost = direct;
        } else {
            growing = false;
        }
    }
    return to;
}

/* A better place for the waypoint between two others, or the same one; -1 if none is needed. */
static int32_t improve(route r, int32_t before, int32_t at, int32_t after) {
    double cost = line_cost(r, before, at, INFINITY) + line_cost(r, at, after, INFINITY);
    if (line_cost(r, before, after, cost * (1 + TOLERANCE)) < INFINITY) {
        return -1;
    }
    for (int32_t stride = (after - before) / 2; stride > 0; stride /= 2) {
        for (int32_t place = at - stride, end = at + stride; place <= end; place += 2 * stride) {
            double limit = cost * (1 - TOLERANCE);
            double in = place > before && place < after ? line_cost(r, before, place, limit) : INFINITY;
            double both = in < INFINITY ? in + line_cost(r, place, after, limit - in) : INFINITY;
            if (both < limit) {
                cost = both;
                at = place;
            }
        }
    }
    return at;
}

static sw_status choose_places(route r, int32_t last, int32_t *places, int32_t *count,
                               const sw_interrupt *interrupt) {
    int32_t kept = 1;
    for (; places[kept - 1] < last; kept++) {
        places[kept] = farthest_line(r, places[kept - 1], last);
        SW_TRY(sw_poll(kept % WAYPOINTS_PER_CHECK == 0, interrupt));
    }
    for (bool changed = true; changed && kept > 2;) {
        int32_t total = kept;
        changed = false;
        kept = 1;
        for (int32_t i = 1; i < total - 1; i++) {
            int32_t place = improve(r, places[kept - 1], places[i], places[i + 1]);
            changed = changed || place != places[i];
            if (place >= 0) {
                places[kept++] = place;
            }
            SW_TRY(sw_poll(i % WAYPOINTS_PER_CHECK == 0, interrupt));
        }
        places[kept++] = last;
    }
    *count = kept;
    return SW_OK;
}

sw_status sw_pull_taut(const sw_grid *grid, int32_t *cells, int32_t *count, const sw_interrupt *interrupt) {
    if (*count < 3) {
        return SW_OK;
    }
    int32_t *places = sw_allocate((size_t)*count, sizeof *places);
    if (places == NULL) {
        return SW_NO_MEMORY;
    }
    sw_status status = choose_places((route){grid, cells}, *count - 1, places, count, interrupt);
    for (int32_t i = 0; status == SW_OK && i < *count; i++) {
        cells[i] = cells[places[i]];
    }
    sw_free(places);
    return status;
}
