#include "match/rules/rewards.h"

#include "base/memory.h"
#include "match/match.h"
#include "match/rules/objectives.h"

#include <string.h>

typedef struct standing {
    double damage_dealt, progress;
} standing;

/* What is kept of a learner from the last report. */
typedef struct account {
    sw_learner who;
    int32_t team, enter;
    float health;
    bool gone;
} account;

struct sw_learners {
    sw_match *match;
    sw_observer *observer;
    int32_t count;
    int32_t *ids;
    account *accounts;
    int32_t *first_rows;      /* by squad; -1 for one that does not learn */
    standing *before, *after; /* by team */

    /* During a step. */
    const double *directions;
    const sw_controller *others;
};

static sw_status allocate(sw_learners *learners, const sw_learner *members, sw_observing options) {
    const sw_match *match = learners->match;
    learners->ids = sw_allocate(learners->count, sizeof *learners->ids);
    learners->accounts = sw_allocate(learners->count, sizeof *learners->accounts);
    learners->first_rows = sw_allocate(match->squad_count, sizeof *learners->first_rows);
    learners->before = sw_allocate(match->scenario->team_count, 2 * sizeof(standing));
    if (!learners->ids || !learners->accounts || !learners->first_rows || !learners->before) {
        return SW_NO_MEMORY;
    }
    learners->after = learners->before + match->scenario->team_count;
    int32_t row = 0;
    SW_EACH_SQUAD(match, squad) {
        bool learns = row < learners->count && members[row].id == squad->first;
        learners->first_rows[squad - match->squads] = learns ? row : -1;
        for (int32_t i = 0; learns && i < squad->plan->count; i++, row++) {
            if (row == learners->count || members[row].id != squad->first + i) {
                return SW_INVALID;
            }
            learners->ids[row] = members[row].id;
            learners->accounts[row] =
                (account){.who = members[row], .team = squad->plan->team, .enter = squad->plan->enter};
        }
    }
    return row == learners->count ? sw_observer_create(match, options, &learners->observer) : SW_INVALID;
}

sw_status sw_learners_create(sw_match *match, const sw_learner *members, int32_t count, sw_observing options,
                             sw_learners **learners) {
    sw_learners *made = sw_allocate(1, sizeof *made);
    if (made == NULL) {
        return SW_NO_MEMORY;
    }
    *made = (sw_learners){.match = match, .count = count};
    sw_status status = allocate(made, members, options);
    if (status != SW_OK) {
        sw_learners_destroy(made);
        made = NULL;
    }
    *learners = made;
    return status;
}

void sw_learners_destroy(sw_learners *learners) {
    if (learners != NULL) {
        sw_observer_destroy(learners->observer);
        sw_free(learners->before);
        sw_free(learners->first_rows);
        sw_free(learners->accounts);
        sw_free(learners->ids);
        sw_free(learners);
    }
}

static void measure_teams(const sw_match *match, standing *teams) {
    memset(teams, 0, match->scenario->team_count * sizeof *teams);
    SW_EACH_SQUAD(match, squad) {
        teams[squad->plan->team].damage_dealt += squad->state->tally.damage_dealt;
    }
    for (int32_t team = 0; match->scenario->has_objectives && team < match->scenario->team_count; team++) {
        teams[team].progress = sw_objective_progress(match, team);
    }
}

/* An agent pays for its own losses alone. If it paid for its team's, or for its rivals' progress, dying early
 * would spare it those. */
static void pay(const sw_learners *learners, int32_t row, const sw_report *report) {
    const account *own = &learners->accounts[row];
    const standing *before = &learners->before[own->team], *after = &learners->after[own->team];
    double dealt = 0, taken = 0, progress = 0;
    bool won = false;
    if (own->health > 0) {
        dealt = (after->damage_dealt - before->damage_dealt) / own->who.enemy_life;
        taken = ((double)own->health - learners->match->agents.health[own->who.id]) / own->who.team_life;
        progress = after->progress - before->progress;
        won = learners->match->now->winner == own->team;
    }
    report->numbers[SW_REWARD][row] = dealt - taken + won + progress;
    report->numbers[SW_DAMAGE_DEALT][row] = dealt;
    report->numbers[SW_DAMAGE_TAKEN][row] = taken;
    report->numbers[SW_PROGRESS][row] = progress;
    report->flags[SW_WON][row] = won;
}

static sw_status write_report(sw_learners *learners, const sw_report *report, const sw_interrupt *interrupt) {
    const sw_match *match = learners->match;
    SW_TRY(sw_observe(learners->observer, match, learners->ids, learners->count, report->observations,
                      interrupt));
    measure_teams(match, learners->after);
    bool anyone_left = false;
    for (int32_t row = 0; row < learners->count; row++) {
        pay(learners, row, report);
        account *own = &learners->accounts[row];
        own->health = match->agents.health[own->who.id];
        bool gone = own->health == 0 && match->now->tick >= own->enter;
        report->flags[SW_ALIVE][row] = own->health > 0;
        report->flags[SW_DIED][row] = gone && !own->gone;
        own->gone = gone;
        anyone_left |= !gone;
    }
    memcpy(learners->before, learners->after, match->scenario->team_count * sizeof(standing));
    bool ended = match->now->outcome != SW_PLAYING || !anyone_left;
    for (int32_t row = 0; row < learners->count; row++) {
        bool truncated = match->now->outcome == SW_TIMEOUT && learners->accounts[row].health > 0;
        report->flags[SW_TRUNCATED][row] = truncated;
        report->flags[SW_TERMINATED][row] = ended && !truncated;
    }
    return SW_OK;
}

sw_status sw_learners_look(sw_learners *learners, const sw_report *report, const sw_interrupt *interrupt) {
    for (int32_t row = 0; row < learners->count; row++) {
        learners->accounts[row].health = 0;
    }
    return write_report(learners, report, interrupt);
}

static sw_status direct(void *context, sw_match *match, sw_squad *squad) {
    const sw_learners *learners = context;
    int32_t first_row = learners->first_rows[squad - match->squads];
    if (first_row < 0) {
        return learners->others->direct(learners->others->context, match, squad);
    }
    SW_EACH_LIVING(squad, i, id) {
        int32_t row = first_row + id - squad->first;
        const double *direction = learners->directions + 2 * (size_t)row;
        bool acts = learners->accounts[row].health > 0; /* one that enters within a step waits for the next */
        SW_TRY(sw_match_set_goal(match, id, acts ? direction[0] : 0, acts ? direction[1] : 0));
    }
    return SW_OK;
}

sw_status sw_learners_step(sw_learners *learners, const double *directions, int64_t ticks,
                           const sw_controller *others, const sw_report *report,
                           const sw_interrupt *interrupt) {
    learners->directions = directions;
    learners->others = others;
    SW_TRY(sw_match_step(learners->match, ticks, &(sw_controller){direct, learners}, interrupt));
    return write_report(learners, report, interrupt);
}
