/* Who is near a point: the searches of steering/neighbors.h. */
#include "base/bits.h"
#include "base/simd.h"
#include "steering/bins.h"

#include <math.h>

/* Well above the relative error of a few float operations. Bounds are widened by it. */
#define SLACK 1e-6F
/* Up to this many agents of a row are quicker to read than to narrow down. */
#define FEW 32
/* A sample looks at no more of a row than this. */
#define MANY 128

static inline float squared_distance_to(const sw_crowd *crowd, int32_t slot, float x, float y) {
    float dx = crowd->x[slot] - x, dy = crowd->y[slot] - y;
    return dx * dx + dy * dy;
}

static inline float gap_to(float value, float low, float high) {
    float nearest = value < high ? value : high;
    return (nearest > low ? nearest : low) - value;
}

static inline float squared_distance_to_box(const sw_box *box, float x, float y) {
    float dx = gap_to(x, box->left, box->right), dy = gap_to(y, box->top, box->bottom);
    return dx * dx + dy * dy;
}

/* Every candidate is written, and kept only if it is close: a branch would often be mispredicted. */
static inline int32_t collect(const sw_crowd *crowd, sw_slots slots, float x, float y, float limit,
                              int32_t *ids, float *squared_distances) {
    int32_t found = 0;
    for (int32_t slot = slots.first; slot < slots.last; slot++) {
        float squared = squared_distance_to(crowd, slot, x, y);
        ids[found] = crowd->ids[slot];
        squared_distances[found] = squared;
        found += squared < limit;
    }
    return found;
}

int32_t sw_neighbors_within(const sw_neighbors *neighbors, float x, float y, float radius, int32_t *ids,
                            float *squared_distances) {
    const sw_crowd *crowd = &neighbors->sorted;
    float limit = radius > 0 ? radius * radius : 0;
    if (sw_bins_is_single(neighbors)) {
        return collect(crowd, (sw_slots){0, neighbors->count}, x, y, limit, ids, squared_distances);
    }
    if (!(squared_distance_to_box(&neighbors->bounds, x, y) < limit)) {
        return 0;
    }
    int32_t found = 0, last_row = sw_bins_row(neighbors, y + radius);
    for (int32_t row = sw_bins_row(neighbors, y - radius); row <= last_row; row++) {
        sw_slots slots = sw_bins_between(neighbors, row, x - radius, x + radius);
        found += collect(crowd, slots, x, y, limit, ids + found, squared_distances + found);
    }
    return found;
}

/* A bit for each of up to 32 slots: whether its agent is close. */
SW_INLINE uint32_t close_slots(const sw_crowd *crowd, sw_slots slots, float x, float y, float limit) {
    uint64_t bits = 0;
    int32_t slot = slots.first;
    do {
        sw_f8 dx = sw_f8_subtract(sw_f8_load_unaligned(crowd->x + slot), sw_f8_splat(x));
        sw_f8 dy = sw_f8_subtract(sw_f8_load_unaligned(crowd->y + slot), sw_f8_splat(y));
        sw_f8 squared = sw_f8_add(sw_f8_multiply(dx, dx), sw_f8_multiply(dy, dy));
        bits |= (uint64_t)sw_i8_mask_bits(sw_f8_less(squared, sw_f8_splat(limit))) << (slot - slots.first);
        slot += SW_LANES;
    } while (slot < slots.last);
    return (uint32_t)(bits & ((UINT64_C(1) << (slots.last - slots.first)) - 1));
}

static inline sw_neighbor neighbor_in(const sw_crowd *crowd, int32_t slot, float x, float y) {
    return (sw_neighbor){crowd->ids[slot], crowd->x[slot] - x, crowd->y[slot] - y};
}

static int32_t sample_evenly(const sw_crowd *crowd, sw_slots slots, float x, float y, float limit,
                             int32_t self, uint32_t salt, sw_neighbor *found, int32_t room) {
    int32_t near[MANY], count = 0, every = (slots.last - slots.first) / MANY + 1;
    for (int32_t slot = slots.first + (int32_t)(salt % every); slot < slots.last; slot += every) {
        near[count] = slot;
        count += (squared_distance_to(crowd, slot, x, y) < limit) & (crowd->ids[slot] != self);
    }
    /* Slots are in order of place, so the first few would all lie on one side. */
    int32_t kept = count < room ? count : room;
    for (int32_t i = 0; i < kept; i++) {
        found[i] = neighbor_in(crowd, near[i * count / kept], x, y);
    }
    return kept;
}

SW_INLINE int32_t sample(const sw_crowd *crowd, sw_slots slots, float x, float y, float limit, int32_t self,
                         uint32_t salt, sw_neighbor *found, int32_t room) {
    if (slots.last - slots.first <= FEW) {
        uint32_t bits = close_slots(crowd, slots, x, y, limit);
        int32_t count = 0;
        for (; bits != 0 && count < room; bits &= bits - 1) {
            found[count] = neighbor_in(crowd, slots.first + sw_trailing_zeros(bits), x, y);
            count += found[count].id != self;
        }
        if (bits == 0) {
            return count;
        }
    }
    return sample_evenly(crowd, slots, x, y, limit, self, salt, found, room);
}

int32_t sw_neighbors_sample(const sw_neighbors *neighbors, float x, float y, float radius, int32_t self,
                            uint32_t salt, sw_neighbor *found, int32_t room) {
    const sw_crowd *crowd = &neighbors->sorted;
    float limit = radius * radius;
    if (sw_bins_is_single(neighbors)) {
        return sample(crowd, (sw_slots){0, neighbors->count}, x, y, limit, self, salt, found, room);
    }
    if (!(squared_distance_to_box(&neighbors->bounds, x, y) < limit)) {
        return 0;
    }
    int32_t count = 0, last_row = sw_bins_row(neighbors, y + radius);
    for (int32_t row = sw_bins_row(neighbors, y - radius); row <= last_row; row++) {
        sw_slots slots = sw_bins_between(neighbors, row, x - radius, x + radius);
        count +=
            sample(crowd, slots, x, y, limit, self, salt, found + count, (room - count) >> (row < last_row));
    }
    return count;
}

/* A squared distance above an id. Floats from 0 up are ordered as their bits are, so the least rank is the
 * nearest agent, and the lowest id among equals. */
static inline uint64_t rank_of(float squared, int32_t id) {
    return (uint64_t)sw_float_bits(squared) << 32 | (uint32_t)id;
}

static inline float squared_distance_of(uint64_t rank) {
    return sw_float_from_bits((uint32_t)(rank >> 32));
}

static inline uint64_t best_among(const sw_crowd *crowd, sw_slots slots, float x, float y, uint64_t best) {
    for (int32_t slot = slots.first; slot < slots.last; slot++) {
        uint64_t rank = rank_of(squared_distance_to(crowd, slot, x, y), crowd->ids[slot]);
        best = rank < best ? rank : best;
    }
    return best;
}

/* Searches from `row` in the direction `step`, until the rows are further away than the best agent. Of each
 * row it reads only the chord that a circle through that agent cuts from it. */
static inline uint64_t best_in_rows(const sw_neighbors *neighbors, int32_t row, int32_t step, float x,
                                    float y, uint64_t best) {
    float place = (y - neighbors->bounds.top) * neighbors->rows_per_unit;
    float margin = 0.5F + SLACK * (fabsf(place) + (float)neighbors->row_count);
    float beside = gap_to(x, neighbors->bounds.left, neighbors->bounds.right);
    for (; row >= 0 && row < neighbors->row_count; row += step) {
        float gap = (fabsf((float)row + 0.5F - place) - margin) * neighbors->row_height;
        float room = squared_distance_of(best) * (1 + SLACK) - (gap > 0 ? gap * gap : 0);
        if (room < beside * beside) {
            break;
        }
        sw_slots whole = sw_bins_whole_row(neighbors, row);
        if (whole.first < whole.last) {
            float reach = sqrtf(room) + SLACK;
            sw_slots chord = sw_bins_between(neighbors, row, x - reach, x + reach);
            best = best_among(&neighbors->sorted, chord, x, y, best);
        }
    }
    return best;
}

static uint64_t best_in_bins(const sw_neighbors *neighbors, float x, float y, uint64_t best) {
    /* A short reach touches one row or two, and usually few agents of them. */
    float reach = sqrtf(squared_distance_of(best)) * (1 + SLACK) + SLACK;
    int32_t top = sw_bins_row(neighbors, y - reach), bottom = sw_bins_row(neighbors, y + reach);
    if (bottom - top <= 1) {
        sw_slots upper = sw_bins_between(neighbors, top, x - reach, x + reach);
        sw_slots lower = sw_bins_between(neighbors, bottom, x - reach, x + reach);
        if (upper.last - upper.first <= FEW && lower.last - lower.first <= FEW) {
            best = best_among(&neighbors->sorted, upper, x, y, best);
            return top == bottom ? best : best_among(&neighbors->sorted, lower, x, y, best);
        }
    }
    /* The agents sorted next to the point are usually near it, which narrows every chord from the start. */
    int32_t row = sw_bins_row(neighbors, y);
    int32_t slot = neighbors->first_slots[sw_bins_bin(neighbors, row, x)];
    slot = slot < 2 ? 2 : slot;
    slot = slot > neighbors->count - 2 ? neighbors->count - 2 : slot;
    best = best_among(&neighbors->sorted, (sw_slots){slot - 2, slot + 2}, x, y, best);
    best = best_in_rows(neighbors, row, 1, x, y, best);
    return best_in_rows(neighbors, row - 1, -1, x, y, best);
}

int32_t sw_neighbors_search(const sw_neighbors *neighbors, float x, float y, float *squared_distance) {
    if (!(*squared_distance > 0)) {
        return -1;
    }
    uint64_t limit = rank_of(*squared_distance, 0), best = limit;
    if (sw_bins_is_single(neighbors)) {
        best = best_among(&neighbors->sorted, (sw_slots){0, neighbors->count}, x, y, limit);
    } else if (squared_distance_to_box(&neighbors->bounds, x, y) < *squared_distance) {
        best = best_in_bins(neighbors, x, y, limit);
    }
    *squared_distance = squared_distance_of(best);
    return best < limit ? (int32_t)(best & INT32_MAX) : -1;
}
