/* Membership functions. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "fuzzy/operators.h"

/* Parameters are in the order of the Python classes. POINTS has x, y, x, y... with x ascending.
 * LINEAR is a Sugeno output, with a coefficient for each input and then a constant. */
/* clang-format off */
#define SW_FUZZY_SHAPES(X) \
    X(TRAPEZOID) \
    X(POINTS) \
    X(GAUSSIAN) \
    X(GAUSSIAN_PRODUCT) \
    X(BELL) \
    X(SIGMOID) \
    X(SIGMOID_DIFFERENCE) \
    X(SIGMOID_PRODUCT) \
    X(PI_SHAPE) \
    X(COSINE) \
    X(SPIKE) \
    X(CONCAVE) \
    X(LINEAR)
/* clang-format on */

enum { SW_FUZZY_SHAPES(SW_FUZZY_ENUMERATOR) };

typedef struct sw_fuzzy_term {
    int shape;
    int variable; /* an index among the inputs or among the outputs */
    int first_parameter, parameter_count;
    int complement; /* membership is (height × shape)^power, or 1 minus that; a trapezoid has neither hedge */
    double height, power;
    double representative; /* the value that stands for the term in a weighted average */
} sw_fuzzy_term;

/* Whether the term has the parameters that its shape needs, all among the first `number_count` numbers. */
bool sw_fuzzy_term_is_valid(const sw_fuzzy_term *term, size_t number_count);

/* The term's parameters are in `numbers`. Where it jumps, it takes the larger value. */
double sw_fuzzy_membership(const sw_fuzzy_term *term, const double *numbers, double x);

/* The same for an `x` in a stretch that starts at `left` and holds no corner. At either end it gives
 * the limit from inside. */
double sw_fuzzy_membership_inside(const sw_fuzzy_term *term, const double *numbers, double left, double x);

/* Free of branches. A vertical or infinitely distant side divides to an infinity of the right sign, or to
 * NaN exactly on the corner, which the minimum turns into the height. */
SW_INLINE double sw_fuzzy_trapezoid(const double corners[4], double height, double x) {
    double rising = sw_fuzzy_min(height * ((x - corners[0]) / (corners[1] - corners[0])), height);
    double falling = height * ((corners[3] - x) / (corners[3] - corners[2]));
    /* Against a literal zero, gcc compiles the maximum to a branch, which doubles an inference's time. */
    double zero = height - height; /* NOLINT(misc-redundant-expression) */
    return sw_fuzzy_max(sw_fuzzy_min(falling, rising), zero);
}
