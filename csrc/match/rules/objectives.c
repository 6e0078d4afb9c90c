#include "match/rules/objectives.h"

#include "match/record/recording.h"

bool sw_zone_has(const sw_zone *zone, int32_t cell) {
    int32_t low = 0, high = zone->cell_count - 1;
    if (cell < zone->cells[low] || cell > zone->cells[high]) {
        return false;
    }
    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        if (zone->cells[middle] < cell) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return zone->cells[low] == cell;
}

bool sw_is_in_zone(const sw_squad *squad, int32_t cell, const sw_zone *zone) {
    if (!sw_is_large(squad)) {
        return sw_zone_has(zone, cell);
    }
    int32_t side = squad->ground.side, stride = squad->ground.grid->stride;
    int32_t corner = cell - (side - 1) / 2 * (stride + 1);
    for (int32_t i = 0; i < side * side; i++) {
        if (sw_zone_has(zone, corner + i / side * stride + i % side)) {
            return true;
        }
    }
    return false;
}

static void end_match(sw_match *match, sw_outcome outcome, int32_t winner, sw_reason reason) {
    match->now->outcome = outcome;
    match->now->winner = winner;
    match->now->reason = reason;
}

/* A scenario of one team has nobody to beat, and runs to its limit. */
static void judge_standing(sw_match *match) {
    sw_team_state *teams = match->teams;
    int32_t team_count = match->scenario->team_count, standing = 0, last = SW_NOBODY;
    sw_reason reason = SW_BY_SURVIVAL;
    for (int32_t team = 0; team < team_count; team++) {
        teams[team].remains = false;
    }
    SW_EACH_SQUAD(match, squad) {
        sw_team_state *team = &teams[squad->plan->team];
        bool remains = sw_survivors(squad) > 0 || (squad->plan->respawn > 0 && squad->plan->count > 0);
        team->remains |= remains;
        if (squad->plan->vital && squad->plan->count > 0 && !remains && !team->out) {
            team->out = true;
            reason = SW_BY_VITAL;
        }
    }
    for (int32_t team = 0; team < team_count; team++) {
        teams[team].out |= !teams[team].remains;
        standing += !teams[team].out;
        last = teams[team].out ? last : team;
    }
    if (standing <= 1 && team_count > 1) {
        end_match(match, standing == 0 ? SW_DRAW : SW_WIN, last, reason);
    }
}

/* Teams that meet a rule in the same tick draw. */
static void claim_win(sw_match *match, int32_t team, sw_reason reason) {
    const sw_progress *now = match->now;
    if (now->outcome == SW_PLAYING) {
        end_match(match, SW_WIN, team, reason);
    } else if (now->reason >= SW_BY_ARRIVALS) {
        bool alone = now->winner == team;
        end_match(match, alone ? SW_WIN : SW_DRAW, alone ? team : SW_NOBODY,
                  now->reason == SW_BY_ARRIVALS ? SW_BY_ARRIVALS : reason);
    }
}

static bool may_score(const sw_zone *zone, const sw_squad *squad) {
    return !sw_is_neutral(squad) && !squad->match->teams[squad->plan->team].out &&
           (zone->team == SW_NOBODY || zone->team == squad->plan->team) &&
           (zone->squad == SW_NOBODY || zone->squad == sw_index_of(squad));
}

static void count_arrivals(sw_match *match, int32_t index, const sw_squad *squad) {
    const sw_zone *zone = &match->scenario->zones[index];
    uint8_t *arrived = match->arrived + (size_t)index * match->agent_count;
    int32_t newcomers = 0, team = squad->plan->team;
    SW_EACH_LIVING(squad, i, id) {
        if (!arrived[id] && sw_is_in_zone(squad, match->agents.cell[id], zone)) {
            arrived[id] = true;
            newcomers++;
        }
    }
    if (newcomers > 0) {
        sw_score *score = sw_score_of(match, index, team);
        score->arrivals += newcomers;
        sw_record_score(match, index, team, *score);
    }
}

static void note_reached(sw_match *match, const sw_squad *squad) {
    uint8_t *reached = match->agents.reached;
    SW_EACH_LIVING(squad, i, id) {
        reached[id] = reached[id] || sw_is_in_zone(squad, match->agents.cell[id], squad->plan->goal_zone);
    }
}

void sw_count_arrivals(sw_match *match) {
    const sw_scenario *scenario = match->scenario;
    for (int32_t i = 0; i < scenario->zone_count; i++) {
        SW_EACH_SQUAD(match, squad) {
            if (squad->plan->goal_zone == &scenario->zones[i]) {
                note_reached(match, squad);
            }
            if (scenario->zones[i].arrivals > 0 && may_score(&scenario->zones[i], squad)) {
                count_arrivals(match, i, squad);
            }
        }
    }
}

/* The team that has the zone to itself and may score there, or SW_NOBODY. */
static int32_t holder_of(const sw_match *match, const sw_zone *zone) {
    int32_t holder = SW_NOBODY;
    bool scores = false;
    SW_EACH_SQUAD(match, squad) {
        bool present = false;
        for (int32_t i = 0; i < squad->state->alive && !present && !sw_is_neutral(squad); i++) {
            present = sw_is_in_zone(squad, match->agents.cell[squad->living[i]], zone);
        }
        if (present && holder != SW_NOBODY && holder != squad->plan->team) {
            return SW_NOBODY;
        }
        holder = present ? squad->plan->team : holder;
        scores |= present && may_score(zone, squad);
    }
    return scores ? holder : SW_NOBODY;
}

static void judge_zone(sw_match *match, int32_t index) {
    const sw_zone *zone = &match->scenario->zones[index];
    for (int32_t team = 0; zone->arrivals > 0 && team < match->scenario->team_count; team++) {
        if (!match->teams[team].out && sw_score_of(match, index, team)->arrivals >= zone->arrivals) {
            claim_win(match, team, SW_BY_ARRIVALS);
        }
    }
    int32_t holder = zone->hold > 0 && match->now->tick > 0 ? holder_of(match, zone) : SW_NOBODY;
    if (holder != SW_NOBODY) {
        sw_score *score = sw_score_of(match, index, holder);
        score->held++;
        sw_record_score(match, index, holder, *score);
        if (score->held >= zone->hold) {
            claim_win(match, holder, SW_BY_HOLD);
        }
    }
}

/* Unless the teams that are left all have the same score, the highest wins, or those who share it draw. */
static void judge_points(sw_match *match) {
    int32_t best = SW_NOBODY, level = 0, left = 0;
    for (int32_t team = 0; team < match->scenario->team_count; team++) {
        const sw_team_state *own = &match->teams[team];
        if (!own->out) {
            bool leads = best == SW_NOBODY || own->points > match->teams[best].points;
            level = leads ? 1 : level + (own->points == match->teams[best].points);
            best = leads ? team : best;
            left++;
        }
    }
    if (level < left) {
        end_match(match, level == 1 ? SW_WIN : SW_DRAW, level == 1 ? best : SW_NOBODY, SW_BY_SCORE);
    }
}

void sw_judge(sw_match *match) {
    const sw_scenario *scenario = match->scenario;
    if (match->now->outcome != SW_PLAYING) { /* the rules have ended it */
        return;
    }
    judge_standing(match);
    for (int32_t zone = 0; zone < scenario->zone_count; zone++) {
        judge_zone(match, zone);
    }
    if (match->now->outcome == SW_PLAYING && match->now->tick >= scenario->tick_limit) {
        judge_points(match);
    }
    if (match->now->outcome == SW_PLAYING && match->now->tick >= scenario->tick_limit) {
        bool wins = scenario->timeout_winner != SW_NOBODY && !match->teams[scenario->timeout_winner].out;
        end_match(match, wins ? SW_WIN : SW_TIMEOUT, wins ? scenario->timeout_winner : SW_NOBODY, SW_BY_TIME);
    }
}

static float share(int32_t done, int32_t needed) {
    return needed > 0 ? sw_min((float)done / (float)needed, 1) : 0;
}

static float share_of_life_lost(const sw_squad *squad) {
    double life = 0;
    for (int32_t i = 0; i < squad->state->alive; i++) {
        life += squad->match->agents.health[squad->living[i]];
    }
    return (float)(1 - life / ((double)squad->unit->health * squad->plan->count));
}

double sw_objective_progress(const sw_match *match, int32_t team) {
    const sw_scenario *scenario = match->scenario;
    float zones = 0, vital = 0;
    for (int32_t i = 0; i < scenario->zone_count; i++) {
        const sw_score *score = sw_score_of(match, i, team);
        zones = sw_max(zones, share(score->arrivals, scenario->zones[i].arrivals));
        zones = sw_max(zones, share(score->held, scenario->zones[i].hold));
    }
    SW_EACH_SQUAD(match, squad) {
        const sw_squad_plan *plan = squad->plan;
        if (plan->vital && plan->team != team && plan->count > 0 && match->now->tick >= plan->enter) {
            vital = sw_max(vital, share_of_life_lost(squad));
        }
    }
    bool waits = scenario->timeout_winner == team;
    return match->teams[team].points +
           (zones + vital + (waits ? share(match->now->tick, scenario->tick_limit) : 0));
}

int32_t sw_verdict_for(const sw_squad *squad) {
    const sw_progress *now = squad->match->now;
    if (now->outcome == SW_WIN) {
        return now->winner == squad->plan->team ? 1 : -1;
    }
    return now->outcome != SW_DRAW && squad->match->teams[squad->plan->team].out ? -1 : 0;
}
