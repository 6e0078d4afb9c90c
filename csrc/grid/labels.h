/* What a search knows about a cell where all cells cost the same, in one word.
 *
 * Lengths are integers. The diagonal and the straight step are a convergent of √2, so close that routes
 * which fit on a map compare exactly as their true lengths do, and convert to double within rounding.
 *
 * A label is origin − length, with the direction of the last step in its three low bits. Higher is better,
 * and each query has a higher origin than the last, so old labels lose to new ones without being cleared. */
#pragma once

#include <stdint.h>

#define SW_ROOT_TWO_NUMERATOR 131836323
#define SW_ROOT_TWO_DENOMINATOR 93222358

#define SW_DIRECTION_BITS 3
#define SW_DIRECTION_MASK ((uint64_t)7)
#define SW_STRAIGHT ((uint64_t)SW_ROOT_TWO_DENOMINATOR << SW_DIRECTION_BITS)
#define SW_DIAGONAL ((uint64_t)SW_ROOT_TWO_NUMERATOR << SW_DIRECTION_BITS)

typedef struct sw_labels {
    uint64_t *of;         /* by cell */
    uint64_t origin;      /* the label of length 0 */
    uint64_t stale_below; /* lower labels are those of earlier queries */
    uint64_t final_above; /* in a distance field, higher labels can no longer change */
    double cell_cost;
} sw_labels;

/* The low bits for a direction. Straight steps get the higher codes, so they win ties. */
static inline uint64_t sw_direction_code(int direction) {
    return (uint64_t)direction ^ 4;
}

static inline int sw_label_direction(uint64_t label) {
    return (int)(label & SW_DIRECTION_MASK) ^ 4;
}

static inline uint64_t sw_step_length(int direction) {
    return direction < 4 ? SW_STRAIGHT : SW_DIAGONAL;
}

static inline uint64_t sw_label_length(const sw_labels *labels, uint64_t label) {
    return labels->origin - (label & ~SW_DIRECTION_MASK);
}

static inline double sw_label_cost(const sw_labels *labels, uint64_t label) {
    return (double)(int64_t)sw_label_length(labels, label) / (double)SW_STRAIGHT * labels->cell_cost;
}
