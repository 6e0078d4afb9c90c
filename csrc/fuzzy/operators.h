/* The t-norms and s-norms that stand for "and", "or", implication and aggregation. */
#pragma once

#include "base/compiler.h"

/* clang-format off */
#define SW_FUZZY_OPERATORS(X) \
    X(MIN) \
    X(PRODUCT) \
    X(EINSTEIN_PRODUCT) \
    X(HAMACHER_PRODUCT) \
    X(BOUNDED_DIFFERENCE) \
    X(DRASTIC_PRODUCT) \
    X(NILPOTENT_MINIMUM) \
    X(MAX) \
    X(SUM) \
    X(BOUNDED_SUM) \
    X(PROBABILISTIC_SUM) \
    X(EINSTEIN_SUM) \
    X(HAMACHER_SUM) \
    X(DRASTIC_SUM) \
    X(NILPOTENT_MAXIMUM)
/* clang-format on */

/* Each list of this kind gives an enumeration here, and the same names to Python. */
#define SW_FUZZY_ENUMERATOR(name) SW_FUZZY_##name,

enum { SW_FUZZY_OPERATORS(SW_FUZZY_ENUMERATOR) };

/* Both give `b` if `a` is NaN. */
SW_INLINE double sw_fuzzy_min(double a, double b) {
    return a < b ? a : b;
}

SW_INLINE double sw_fuzzy_max(double a, double b) {
    return a > b ? a : b;
}

/* NaN stays NaN. */
SW_INLINE double sw_fuzzy_clamp(double x, double low, double high) {
    return sw_fuzzy_min(high, sw_fuzzy_max(low, x));
}

static inline double sw_fuzzy_combine(int norm, double a, double b) {
    switch (norm) {
    case SW_FUZZY_MIN:
        return sw_fuzzy_min(a, b);
    case SW_FUZZY_PRODUCT:
        return a * b;
    case SW_FUZZY_EINSTEIN_PRODUCT:
        return a * b / (1 + (1 - a) * (1 - b));
    case SW_FUZZY_HAMACHER_PRODUCT:
        return a + b > 0 ? sw_fuzzy_min(a * (b / (a + b * (1 - a))), 1) : 0;
    case SW_FUZZY_BOUNDED_DIFFERENCE:
        return sw_fuzzy_max(sw_fuzzy_min(a, b) - (1 - sw_fuzzy_max(a, b)), 0);
    case SW_FUZZY_DRASTIC_PRODUCT:
        return sw_fuzzy_max(a, b) == 1 ? sw_fuzzy_min(a, b) : 0;
    case SW_FUZZY_NILPOTENT_MINIMUM:
        return sw_fuzzy_min(a, b) > 1 - sw_fuzzy_max(a, b) ? sw_fuzzy_min(a, b) : 0;
    case SW_FUZZY_SUM:
        return a + b;
    case SW_FUZZY_BOUNDED_SUM:
        return sw_fuzzy_min(a + b, 1);
    case SW_FUZZY_PROBABILISTIC_SUM:
        return a + b * (1 - a);
    case SW_FUZZY_EINSTEIN_SUM:
        return sw_fuzzy_min((a + b) / (1 + a * b), 1);
    case SW_FUZZY_HAMACHER_SUM: {
        /* Written without differences of nearly equal numbers, which would lose every digit near 1. */
        double either = a * (1 - b) + b * (1 - a);
        return a < 1 && b < 1 ? either / (either + (1 - a) * (1 - b)) : 1;
    }
    case SW_FUZZY_DRASTIC_SUM:
        return sw_fuzzy_min(a, b) == 0 ? sw_fuzzy_max(a, b) : 1;
    case SW_FUZZY_NILPOTENT_MAXIMUM:
        return a + b < 1 ? sw_fuzzy_max(a, b) : 1;
    default:
        return sw_fuzzy_max(a, b);
    }
}
