/* What system.c prepares from a model, and inference.c and block.c run. */
#pragma once

#include "fuzzy/outline.h"
#include "fuzzy/system.h"

#define SW_FUZZY_BLOCK 64
#define SW_FUZZY_GROUP 64
#define SW_FUZZY_PLAIN_NEEDS 4

/* The rules of a group that cannot fire while this term's membership is zero. */
typedef struct sw_fuzzy_guard {
    uint64_t rules;
    size_t term;
} sw_fuzzy_guard;

/* Up to 64 consecutive rules, a bit each. In a rule table few can fire at once, and guards find those few. */
typedef struct sw_fuzzy_group {
    uint64_t rules;
    const sw_fuzzy_guard *guards;
    size_t guard_count;
    bool plain; /* all its rules are */
} sw_fuzzy_group;

/* The common kind of rule: the minimum of a few memberships raises one confidence. Spare needs are repeats.
 */
typedef struct sw_fuzzy_plain_rule {
    int needs[SW_FUZZY_PLAIN_NEEDS];
    int conclusion;
    double weight, threshold;
} sw_fuzzy_plain_rule;

struct sw_fuzzy_system {
    sw_fuzzy_model model;
    sw_fuzzy_group *groups;
    size_t group_count;
    sw_fuzzy_guard *guards;
    sw_fuzzy_plain_rule *plain_rules; /* one for each rule, but filled only in plain groups */
};

/* Whether sw_fuzzy_evaluate_block can evaluate this system. */
bool sw_fuzzy_suits_blocks(const sw_fuzzy_system *system, int defuzzifier);

/* Evaluates SW_FUZZY_BLOCK rows of the columns, from `first` on. */
void sw_fuzzy_evaluate_block(const sw_fuzzy_system *system, const double *const *inputs,
                             double *const *outputs, size_t first, int defuzzifier);

SW_INLINE int sw_fuzzy_defuzzifier(const sw_fuzzy_output *output, int asked) {
    return asked == SW_FUZZY_AS_DECLARED ? output->defuzzifier : asked;
}

/* Whether a term's value depends on the inputs, so that its representative will not do. */
SW_INLINE bool sw_fuzzy_term_varies(const sw_fuzzy_term *term) {
    return term->shape == SW_FUZZY_LINEAR && term->parameter_count > 1;
}

/* `a` and `b` are the confidences of the band's two terms. */
SW_INLINE void sw_fuzzy_add_band(const sw_fuzzy_band *band, double a, double b, double *area,
                                 double *moment) {
    double t = sw_fuzzy_min(sw_fuzzy_max(sw_fuzzy_min(a, b), band->bottom) - band->bottom, band->depth);
    *area += t * (band->area[0] + t * band->area[1]);
    *moment += t * (band->moment[0] + t * (band->moment[1] + t * band->moment[2]));
}
