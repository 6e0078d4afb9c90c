/* steering/bearings.h, written once for both SIMD forms. */
#pragma once

#include "base/simd.h"
#include "steering/bearings.h"
#include "steering/bins.h"

SW_SIMD_INLINE sw_bearings sum_bearings(const sw_neighbors *neighbors, sw_vec point, float radius) {
    const sw_crowd *crowd = &neighbors->sorted;
    sw_f8 x = sw_f8_splat(point.x), y = sw_f8_splat(point.y), one = sw_f8_splat(1);
    sw_f8 count = sw_f8_splat(0), sum_x = count, sum_y = count;
    bool single = sw_bins_is_single(neighbors);
    int32_t last_row = single ? 0 : sw_bins_row(neighbors, point.y + radius);
    for (int32_t row = single ? 0 : sw_bins_row(neighbors, point.y - radius); row <= last_row; row++) {
        sw_slots slots = single ? (sw_slots){0, neighbors->count}
                                : sw_bins_between(neighbors, row, point.x - radius, point.x + radius);
        /* An empty row is read too, since the arrays are padded and a branch would cost more. */
        do {
            sw_f8 dx = sw_f8_subtract(sw_f8_load_unaligned(crowd->x + slots.first), x);
            sw_f8 dy = sw_f8_subtract(sw_f8_load_unaligned(crowd->y + slots.first), y);
            sw_f8 squared = sw_f8_add(sw_f8_multiply(dx, dx), sw_f8_multiply(dy, dy));
            sw_i8 close = sw_i8_and(sw_f8_less(squared, sw_f8_splat(radius * radius)),
                                    sw_i8_first_lanes(slots.last - slots.first));
            sw_f8 scale = sw_f8_divide(one, sw_f8_sqrt(sw_f8_max(squared, sw_f8_splat(1e-12F))));
            count = sw_f8_add(count, sw_f8_keep(close, one));
            sum_x = sw_f8_add(sum_x, sw_f8_keep(close, sw_f8_multiply(dx, scale)));
            sum_y = sw_f8_add(sum_y, sw_f8_keep(close, sw_f8_multiply(dy, scale)));
            slots.first += SW_LANES;
        } while (slots.first < slots.last);
    }
    return (sw_bearings){(int32_t)sw_f8_sum(count), {sw_f8_sum(sum_x), sw_f8_sum(sum_y)}};
}
