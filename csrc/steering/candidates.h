/* The agents that may be neighbours of those in a box, and a random order to visit them in. */
#pragma once

#include "base/compiler.h"
#include "base/random.h"
#include "steering/bins.h"

#include <math.h>

/* A box within one row reaches three rows, or seven at the very worst of rounding, in each of the nine
 * copies of a wrapped world. */
#define SW_MAX_RUNS 63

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
    float reach;
    float shift; /* the period, or 0 if there is no shifting */
    float fold;  /* the period, or INFINITY if there is no folding */
} sw_axis;

static inline sw_axis sw_axis_of(float size, float radius, bool wrap) {
    if (wrap && radius > 0.49F * size) {
        return (sw_axis){.reach = size, .shift = 0, .fold = size};
    }
    return (sw_axis){.reach = radius, .shift = wrap ? size : 0, .fold = INFINITY};
}

/* Writes the shifts that bring [low, high] within reach of [least, greatest], and returns their number. */
SW_INLINE int sw_axis_shifts(const sw_axis *axis, float low, float high, float least, float greatest,
                             float shifts[3]) {
    int count = 1;
    shifts[0] = 0;
    if (axis->shift > 0) {
        shifts[count] = axis->shift;
        count += (low + axis->shift) - axis->reach <= greatest;
        shifts[count] = -axis->shift;
        count += (high - axis->shift) + axis->reach >= least;
    }
    return count;
}

SW_INLINE void sw_candidates_find(sw_candidates *candidates, const sw_neighbors *neighbors,
                                  const sw_axis *across, const sw_axis *down, sw_box box) {
    const sw_box *bounds = &neighbors->bounds;
    float shifts_x[3], shifts_y[3];
    int copies_x = sw_axis_shifts(across, box.left, box.right, bounds->left, bounds->right, shifts_x);
    int copies_y = sw_axis_shifts(down, box.top, box.bottom, bounds->top, bounds->bottom, shifts_y);
    int32_t total = 0, count = 0;
    for (int j = 0; j < copies_y; j++) {
        int32_t first_row = sw_bins_row(neighbors, (box.top + shifts_y[j]) - down->reach);
        int32_t last_row = sw_bins_row(neighbors, (box.bottom + shifts_y[j]) + down->reach);
        for (int i = 0; i < copies_x; i++) {
            float left = (box.left + shifts_x[i]) - across->reach;
            float right = (box.right + shifts_x[i]) + across->reach;
            for (int32_t row = first_row; row <= last_row && count < SW_MAX_RUNS; row++) {
                sw_slots slots = sw_bins_between(neighbors, row, left, right);
                candidates->runs[count] = (sw_run){slots, shifts_x[i], shifts_y[j]};
                count += slots.first < slots.last;
                total += slots.last - slots.first;
            }
        }
    }
    candidates->total = total;
    candidates->run_count = count;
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
