/* What a user's strategy may ask of its match. Interpreted and compiled ones call the same functions, and
 * none needs the GIL.
 *
 * Positions are pairs of doubles. Those that return an sw_status give SW_INVALID for a wrong shape, or a
 * position that is not finite, and also note any other failure in the view. */
#pragma once

#include "match/perception/view.h"

/* Writes a direction for each living agent, along the best route to the one goal or to its own. An agent with
 * no route there goes as near as it can. */
int32_t sw_request_toward(sw_view *view, const double *goals, int64_t count, double *directions);

/* Writes the cost of the best route to the nearest position, as a row-major array of height × width. For a
 * position that is not on floor, the nearest floor stands in. */
int32_t sw_request_distances(sw_view *view, const double *positions, int64_t count, double *costs);

int32_t sw_request_visible(sw_view *view, const double *a, const double *b); /* 1, 0, or -1 if invalid */
double sw_request_random(sw_view *view);
int32_t sw_request_is_recording(sw_view *view);
int32_t sw_request_draw_line(sw_view *view, const double *points, int64_t count);
int32_t sw_request_draw_field(sw_view *view, const double *values, int64_t rows, int64_t columns);

/* Gives each living agent its direction as an order. */
int32_t sw_request_submit(sw_view *view, const double *directions, int64_t rows, int64_t columns);
