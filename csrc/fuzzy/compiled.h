/* What system.c prepares from a model, and inference.c runs. */
#pragma once

#include "fuzzy/outline.h"
#include "fuzzy/system.h"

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
