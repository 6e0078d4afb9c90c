/* The agents of one match that learn, and what each step earns them.
 * docs/reference/environments.md gives the rules. */
#pragma once

#include "match/control/controller.h"
#include "match/perception/observation.h"

/* The columns of a report, in the order in which the bindings hand them out. */
enum { SW_REWARD, SW_DAMAGE_DEALT, SW_DAMAGE_TAKEN, SW_PROGRESS, SW_REPORT_NUMBERS };
enum { SW_ALIVE, SW_DIED, SW_GONE, SW_WON, SW_TERMINATED, SW_TRUNCATED, SW_REPORT_FLAGS };

/* Each has a row for every learner. */
typedef struct sw_report {
    float *observations;
    int64_t *targets; /* as for sw_observe */
    double *numbers[SW_REPORT_NUMBERS];
    uint8_t *flags[SW_REPORT_FLAGS];
} sw_report;

typedef struct sw_learner {
    int32_t id;
    double team_life, enemy_life; /* what damage taken, and damage dealt, are shares of */
} sw_learner;

typedef struct sw_learners sw_learners;

/* Copies `members`, which are whole external squads in the order of their ids. The match must outlive it.
 * Free it with sw_free, also after a failure. */
sw_status sw_learners_create(sw_match *match, const sw_learner *members, int32_t count, sw_observing options,
                             sw_learners **learners);

/* Reports on the match as it stands, with no reward, and counts the next step's rewards from here. */
sw_status sw_learners_look(sw_learners *learners, const sw_report *report, const sw_interrupt *interrupt);

/* Orders each living learner along its direction (x, y). With `aims`, one whose aim is an enemy closes in on
 * that instead, and the others hold their fire. It then plays `ticks` ticks, and reports. `others` directs
 * any other external squads. After a failure, the next step also pays for the ticks that this one played. */
sw_status sw_learners_step(sw_learners *learners, const double *directions, const int64_t *aims,
                           int64_t ticks, const sw_controller *others, const sw_report *report,
                           const sw_interrupt *interrupt);
