#include "match/rules/rewards.h"

#include "match/control/strategy.h"
#include "match/match.h"
#include "match/perception/knowledge.h"
#include "match/rules/objectives.h"
#include "match/world/arena.h"

#include <string.h>

typedef struct standing {
    double damage_dealt, progress;
} standing;

/* What is kept of a learner from the last report. */
typedef struct account {
    sw_learner who;
    sw_squad *squad;
    double health;
    bool dead;
} account;

struct sw_learners {
    sw_match *match;
    sw_observing options;
    int32_t count;
    int32_t *ids;
    account *accounts;
    standing *before, *after; /* by team */
};

/* It comes first in a block that has its arrays too. */
static sw_learners *lay_out(sw_learners learners, sw_arena *from) {
    sw_learners *first = sw_take(from, 1, sizeof learners);
    learners.ids = sw_take(from, learners.count, sizeof(int32_t));
    learners.accounts = sw_take(from, learners.count, sizeof(account));
    learners.before = sw_take(from, learners.match->scenario->team_count, sizeof(standing));
    learners.after = sw_take(from, learners.match->scenario->team_count, sizeof(standing));
    if (first != NULL) {
        *first = learners;
    }
    return first;
}

sw_status sw_learners_create(sw_match *match, const sw_learner *members, int32_t count, sw_observing options,
                             sw_learners **learners) {
    const sw_learners empty = {.match = match, .options = options, .count = count};
    sw_arena sizes = {0};
    lay_out(empty, &sizes);
    sw_learners *made = *learners = lay_out(empty, &(sw_arena){.block = sw_allocate(sizes.used, 1)});
    if (made == NULL) {
        return SW_NO_MEMORY;
    }
    for (int32_t row = 0; row < count; row++) {
        int32_t id = made->ids[row] = members[row].id;
        if (id < 0 || id >= match->agent_count || !sw_is_external(sw_squad_of(match, id)) ||
            sw_is_neutral(sw_squad_of(match, id))) {
            return SW_INVALID;
        }
        made->accounts[row] = (account){.who = members[row], .squad = sw_squad_of(match, id)};
    }
    return options.neighbors < 0 || options.neighbors > SW_MAX_OBSERVED_NEIGHBORS ? SW_INVALID : SW_OK;
}

static void measure_teams(const sw_learners *learners, standing *teams) {
    const sw_match *match = learners->match;
    memset(teams, 0, match->scenario->team_count * sizeof *teams);
    SW_EACH_SQUAD(match, squad) {
        if (!sw_is_neutral(squad)) {
            teams[squad->plan->team].damage_dealt += squad->state->tally.damage_dealt;
        }
    }
    for (int32_t row = 0, last = SW_NOBODY; row < learners->count; row++) {
        int32_t team = learners->accounts[row].squad->plan->team;
        if (team != last) {
            teams[team].progress = sw_objective_progress(match, team);
        }
        last = team;
    }
}

/* An agent pays for its own losses alone. If it paid for its team's, or for its rivals' progress, dying early
 * would spare it those. */
static void pay(const sw_learners *learners, int32_t row, const sw_report *report) {
    const account *own = &learners->accounts[row];
    int32_t team = own->squad->plan->team;
    const standing *before = &learners->before[team], *after = &learners->after[team];
    double dealt = 0, taken = 0, progress = 0;
    bool won = false;
    if (own->health > 0) {
        dealt = (after->damage_dealt - before->damage_dealt) / own->who.enemy_life;
        taken = (own->health - learners->match->agents.health[own->who.id]) / own->who.team_life;
        progress = after->progress - before->progress;
        won = learners->match->now->winner == team;
    }
    report->numbers[SW_REWARD][row] = dealt - taken + won + progress;
    report->numbers[SW_DAMAGE_DEALT][row] = dealt;
    report->numbers[SW_DAMAGE_TAKEN][row] = taken;
    report->numbers[SW_PROGRESS][row] = progress;
    report->flags[SW_WON][row] = won;
}

static sw_status write_report(sw_learners *learners, const sw_report *report, const sw_interrupt *interrupt) {
    sw_match *match = learners->match;
    SW_TRY(sw_observe(match, learners->options, learners->ids, learners->count, report->observations,
                      report->targets, interrupt));
    measure_teams(learners, learners->after);
    bool anyone_left = false;
    for (int32_t row = 0; row < learners->count; row++) {
        pay(learners, row, report);
        account *own = &learners->accounts[row];
        own->health = match->agents.health[own->who.id];
        bool dead = own->health == 0 && match->now->tick >= own->squad->plan->enter;
        report->flags[SW_ALIVE][row] = own->health > 0;
        report->flags[SW_DIED][row] = dead && !own->dead;
        report->flags[SW_GONE][row] = dead && own->squad->plan->respawn == 0 && !sw_has_rules(match);
        own->dead = dead;
        anyone_left |= !report->flags[SW_GONE][row];
    }
    memcpy(learners->before, learners->after, match->scenario->team_count * sizeof(standing));
    bool ended = match->now->outcome != SW_PLAYING || !anyone_left;
    for (int32_t row = 0; row < learners->count; row++) {
        bool truncated = match->now->outcome == SW_TIMEOUT && !report->flags[SW_GONE][row] &&
                         match->now->tick >= learners->accounts[row].squad->plan->enter;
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

sw_status sw_learners_step(sw_learners *learners, const double *directions, const int64_t *aims,
                           int64_t ticks, const sw_controller *others, const sw_report *report,
                           const sw_interrupt *interrupt) {
    sw_match *match = learners->match;
    int32_t due = ticks < INT32_MAX - match->now->tick ? match->now->tick + (int32_t)ticks : INT32_MAX;
    for (ptrdiff_t row = 0; row < learners->count; row++) {
        const account *own = &learners->accounts[row];
        own->squad->state->due = due;
        /* One that enters within a step stands until the next. */
        if (own->health > 0) {
            SW_TRY(sw_give_order(match, own->who.id, directions + 2 * row));
        }
        if (aims != NULL) {
            SW_TRY(sw_may_attack(own->squad, aims[row]) ? SW_OK : SW_INVALID);
            sw_give_aim(own->squad, own->who.id, (int32_t)aims[row]);
            if (aims[row] != SW_NOBODY) {
                match->agents.order[own->who.id] = sw_close_in(own->squad, own->who.id, (int32_t)aims[row]);
            }
        }
    }
    SW_TRY(sw_match_step(match, ticks, others, interrupt));
    return write_report(learners, report, interrupt);
}
