/* A fuzzy system as flat tables, which _kernels/fuzzy/compile.py writes. Entries refer to one another by
 * index, and to a run of entries by `first_...` and `..._count`. */
#pragma once

#include <math.h>

#include "fuzzy/terms.h"

/* AS_DECLARED stands for each output's own. STRONGEST gives the largest confidence, to check coverage. */
/* clang-format off */
#define SW_FUZZY_DEFUZZIFIERS(X) \
    X(AS_DECLARED) \
    X(CENTROID) \
    X(BISECTOR) \
    X(MEAN_OF_MAXIMUM) \
    X(SMALLEST_OF_MAXIMUM) \
    X(LARGEST_OF_MAXIMUM) \
    X(AVERAGE_OF_MAXIMA) \
    X(WEIGHTED_AVERAGE) \
    X(WEIGHTED_SUM) \
    X(STRONGEST)
/* clang-format on */

/* The steps of a stack machine. PUSH takes a term as its operand, and COMBINE an operator. */
#define SW_FUZZY_ACTIONS(X) X(PUSH) X(COMBINE) X(NOT) X(POWER) X(EXTREMELY) X(SELDOM) X(ANY)

enum { SW_FUZZY_DEFUZZIFIERS(SW_FUZZY_ENUMERATOR) };
enum { SW_FUZZY_ACTIONS(SW_FUZZY_ENUMERATOR) };

/* Each level of brackets holds at most two values, and rules nest 64 deep. */
#define SW_FUZZY_STACK 136

typedef struct sw_fuzzy_step {
    int action, operand;
    double power;
} sw_fuzzy_step;

/* A value within `slack` of the range, which may be infinite, is moved into it. */
typedef struct sw_fuzzy_input {
    double low, high, slack;
} sw_fuzzy_input;

SW_INLINE double sw_fuzzy_admit(sw_fuzzy_input input, double x) {
    double inside = sw_fuzzy_clamp(x, input.low, input.high);
    return fabs(x - inside) <= input.slack ? inside : x;
}

typedef struct sw_fuzzy_output {
    int first_term, term_count;
    int first_knot, knot_count; /* in `numbers`; between two knots, each term is smooth and monotone */
    int first_band, band_count; /* none unless the centroid can be computed from bands */
    int implication, aggregation, defuzzifier;
    double fallback;  /* the value when no rule fires */
    double low, high; /* the result is clamped to these */
} sw_fuzzy_output;

/* A horizontal slice of a term, or of the overlap of two, which then counts negatively. Filled to a depth t
 * by the lower confidence, it has area t (area[0] + t area[1]), and likewise a moment about the first
 * knot. */
typedef struct sw_fuzzy_band {
    int terms[2];
    double bottom, depth;
    double area[2], moment[3];
} sw_fuzzy_band;

/* Its strength is the weight times the conjunction of its needs and of what its steps leave on the stack. */
typedef struct sw_fuzzy_rule {
    int first_need, need_count;
    int first_step, step_count;
    int first_conclusion, conclusion_count;
    int conjunction;
    double weight;
    double threshold; /* a lower strength counts as zero */
} sw_fuzzy_rule;

/* Its steps are hedges on the rule's strength. */
typedef struct sw_fuzzy_conclusion {
    int term;
    int first_step, step_count;
} sw_fuzzy_conclusion;

/* The terms of inputs come before those of outputs. A need is the index of an input's term. */
/* clang-format off */
#define SW_FUZZY_TABLES(X) \
    X(double, number) \
    X(sw_fuzzy_term, term) \
    X(sw_fuzzy_input, input) \
    X(sw_fuzzy_output, output) \
    X(sw_fuzzy_band, band) \
    X(int, need) \
    X(sw_fuzzy_step, step) \
    X(sw_fuzzy_conclusion, conclusion) \
    X(sw_fuzzy_rule, rule)
/* clang-format on */

typedef struct sw_fuzzy_model {
#define SW_FUZZY_TABLE(type, name)                                                                           \
    type *name##s; /* NOLINT(bugprone-macro-parentheses): a type cannot be bracketed */                      \
    size_t name##_count;
    SW_FUZZY_TABLES(SW_FUZZY_TABLE)
#undef SW_FUZZY_TABLE
} sw_fuzzy_model;

/* Whether evaluation would stay inside the tables and the stack. */
bool sw_fuzzy_model_is_valid(const sw_fuzzy_model *model);

/* The terms from this index on belong to outputs. */
static inline size_t sw_fuzzy_input_term_count(const sw_fuzzy_model *model) {
    return (size_t)model->outputs[0].first_term;
}
