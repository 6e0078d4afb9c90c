/* The agents that may be neighbours of those in a box, and a random order to visit them in. */
#pragma once

#include "base/random.h"
#include "base/simd.h"
#include "steering/bins.h"

#include <math.h>

/* A box within one row reaches three rows, or seven at the very worst of rounding, in each of the nine
 * copies of a wrapped world. */
#define SW_MAX_RUNS (9 * SW_LANES)

/* Agents in consecutive slots. Adding the shift to a searcher's position takes it to their side of a wrapped
 * edge. */
typedef struct sw_run {
    sw_slots slots;
    float shift_x, shift_y;
} sw_run;

typedef struct sw_candidates {
    int32_t total, run_count;
    sw_run runs[SW_MAX_RUNS];
} sw_candidates;

/* How a search crosses the edges on one axis. While the radius is under half of a wrapped world, only one
 * copy of an agent can be in reach, and the search shifts to the copies on either side. Beyond that it takes
 * the whole axis once, and each offset must be folded to the nearest copy. */
typedef struct sw_axis {
    float distance;
    float shift; /* the period, or 0 if there is no shifting */
    float fold;  /* the period, or INFINITY if there is no folding */
} sw_axis;

static inline sw_axis sw_axis_of(float size, float radius, bool wrap) {
    if (wrap && radius > 0.49F * size) {
        return (sw_axis){.distance = size, .shift = 0, .fold = size};
    }
    return (sw_axis){.distance = radius, .shift = wrap ? size : 0, .fold = INFINITY};
}

typedef struct sw_axes {
    sw_axis across, down;
} sw_axes;

static inline sw_axes sw_axes_of(const sw_neighbors *neighbors, float radius) {
    return (sw_axes){sw_axis_of(neighbors->width, radius, neighbors->wrap),
                     sw_axis_of(neighbors->height, radius, neighbors->wrap)};
}

/* Writes the shifts that bring [low, high] within reach of [min, max], and returns their number. */
SW_INLINE int sw_axis_shifts(const sw_axis *axis, float low, float high, float min, float max,
                             float shifts[3]) {
    int count = 1;
    shifts[0] = 0;
    if (axis->shift > 0) {
        shifts[count] = axis->shift;
        count += (low + axis->shift) - axis->distance <= max;
        shifts[count] = -axis->shift;
        count += (high - axis->shift) + axis->distance >= min;
    }
    return count;
}

/* sw_bins_bin, for eight rows from `row` on. */
SW_SIMD_INLINE void sw_candidates_bins(const sw_neighbors *neighbors, int32_t row, float x, int32_t *bins) {
    const sw_rows *rows = &neighbors->rows;
    sw_f8 column = sw_f8_multiply(sw_f8_splat(x - neighbors->bounds.left),
                                  sw_f8_load_unaligned(rows->columns_per_unit + row));
    column = sw_f8_max(sw_f8_min(column, sw_f8_load_unaligned(rows->last_column + row)), sw_f8_splat(0));
    sw_i8_store_unaligned(bins,
                          sw_i8_add(sw_i8_load_unaligned(rows->first_bin + row), sw_f8_truncate(column)));
}

SW_SIMD_INLINE void sw_candidates_add(sw_candidates *candidates, const sw_neighbors *neighbors,
                                      const sw_axes *reach, sw_box box, float shift_x, float shift_y) {
    int32_t row = sw_bins_row(neighbors, (box.top + shift_y) - reach->down.distance);
    int32_t rows = sw_bins_row(neighbors, (box.bottom + shift_y) + reach->down.distance) - row + 1;
    int32_t left[SW_LANES], right[SW_LANES];
    sw_candidates_bins(neighbors, row, (box.left + shift_x) - reach->across.distance, left);
    sw_candidates_bins(neighbors, row, (box.right + shift_x) + reach->across.distance, right);
    int32_t total = candidates->total, count = candidates->run_count;
    for (int32_t i = 0; i < rows && i < SW_LANES; i++) {
        sw_slots slots = {neighbors->first_slots[left[i]], neighbors->first_slots[right[i] + 1]};
        candidates->runs[count] = (sw_run){slots, shift_x, shift_y};
        count += slots.first < slots.last;
        total += slots.last - slots.first;
    }
    candidates->total = total;
    candidates->run_count = count;
}

SW_SIMD_INLINE void sw_candidates_find(sw_candidates *candidates, const sw_neighbors *neighbors,
                                       const sw_axes *reach, sw_box box) {
    const sw_box *bounds = &neighbors->bounds;
    float shifts_x[3], shifts_y[3];
    int copies_x = sw_axis_shifts(&reach->across, box.left, box.right, bounds->left, bounds->right, shifts_x);
    int copies_y = sw_axis_shifts(&reach->down, box.top, box.bottom, bounds->top, bounds->bottom, shifts_y);
    candidates->total = candidates->run_count = 0;
    sw_candidates_add(candidates, neighbors, reach, box, 0, 0);
    for (int copy = 1; SW_UNLIKELY(copy < copies_x * copies_y); copy++) {
        sw_candidates_add(candidates, neighbors, reach, box, shifts_x[copy % copies_x],
                          shifts_y[copy / copies_x]);
    }
}

#define SW_SHUFFLE_ROUNDS 4

/* A random permutation of the numbers up to `mask`, which needs no memory and no set-up in proportion. */
typedef struct sw_shuffle {
    uint32_t mask;
    int half;
    uint64_t keys[SW_SHUFFLE_ROUNDS];
} sw_shuffle;

/* Permutes at least `count` numbers, and at least 16: fewer bits mix badly. */
static inline sw_shuffle sw_shuffle_of(int32_t count, sw_random random) {
    int bits = 64 - sw_leading_zeros((uint32_t)(count - 1) | 15U);
    sw_shuffle shuffle = {.mask = UINT32_MAX >> (32 - bits), .half = (bits + 1) / 2};
    for (int round = 0; round < SW_SHUFFLE_ROUNDS; round++) {
        shuffle.keys[round] = sw_random_word(&random) | 1;
    }
    return shuffle;
}

/* Multiplying by an odd number, adding, and folding the high bits into the low can each be undone. */
SW_INLINE uint32_t sw_shuffle_at(const sw_shuffle *shuffle, uint32_t place) {
    for (int round = 0; round < SW_SHUFFLE_ROUNDS; round++) {
        uint64_t key = shuffle->keys[round];
        place = (place * (uint32_t)key + (uint32_t)(key >> 32)) & shuffle->mask;
        place ^= place >> shuffle->half;
    }
    return place;
}
