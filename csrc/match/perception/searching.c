/* Where a team searches. It keeps an occupancy map of the enemies that are out of sight: they start where
 * they spawn or were last seen, spread at their speed, and are not where the team looks. */
#include "match/control/strategy.h"
#include "match/perception/fog.h"

#include <string.h>

/* Ticks between updates. */
#define INTERVAL 10
/* Iterations for each cell that the enemy could run. The field takes two to cross a cell diagonally. */
#define SPREAD 1.5F
/* More in one update would only even out what is even. */
#define MAX_ITERATIONS 64
/* After this many updates with no new cell seen, the search is taken to be going round in circles. */
#define PATIENCE 30

/* An evader searches only for a squad that is its goal. */
bool sw_would_search(const sw_squad *squad) {
    return sw_hunts(squad) || sw_is_external(squad) || squad->plan->goal_squad != SW_NOBODY;
}

bool sw_is_sought(const sw_team_fog *fog, const sw_squad *squad) {
    bool sought = !sw_is_neutral(squad);
    for (const sw_squad *const *own = fog->squads; !sought && *own != NULL; own++) {
        sought = sw_goal_squad(*own) == squad;
    }
    return sought;
}

void sw_suspect(sw_team_fog *fog, const int32_t *cells, int32_t count) {
    if (fog->occupancy != NULL) {
        sw_occupancy_raise(fog->occupancy, cells, count, 1 / (float)count);
        fog->searching->active = fog->searching->news = true;
        fog->searching->stale = 0;
        for (int32_t i = 0; i < count; i++) {
            fog->seen[cells[i]] = false;
        }
    }
}

/* The full speed of the fastest enemy that is out of sight, or -1 if there is none. */
static float fastest_hidden(const sw_match *match, const sw_team_fog *fog) {
    float fastest = -1;
    SW_EACH_SQUAD(match, squad) {
        /* A neutral may die unseen, so those are sought for as long as they are a goal. */
        if (sw_is_neutral(squad)) {
            fastest = sw_is_sought(fog, squad) ? sw_max(fastest, squad->unit->speed) : fastest;
            continue;
        }
        for (int32_t i = 0; i < squad->state->alive && squad->unit->speed > fastest; i++) {
            fastest = fog->known.seen_at[squad->living[i]] < match->now->tick ? squad->unit->speed : fastest;
        }
    }
    return fastest;
}

/* Clears what the team sees, and picks places for its searchers. Returns false if they have nowhere to look.
 */
static bool choose_places(sw_match *match, const sw_team_fog *fog) {
    sw_searching *searching = fog->searching;
    int32_t searchers = 0;
    for (const sw_squad *const *own = fog->squads; *own != NULL; own++) {
        SW_EACH_LIVING(*own, i, id) {
            if (sw_occupancy_look(fog->occupancy, fog->seen, sw_position(match, id), (*own)->plan->vision,
                                  &match->interrupt)) {
                searching->stale = 0;
            }
            match->fog->found[searchers] = match->agents.cell[id];
            bool follows = (*own)->follows && id != (*own)->state->leader;
            searchers += sw_would_search(*own) && (*own)->unit->speed > 0 && !follows;
        }
    }
    searching->count =
        sw_occupancy_places(fog->occupancy, match->fog->leads, match->fog->found, searchers,
                            searching->places, searching->news ? 0 : searching->count, &match->interrupt);
    searching->news = false;
    return searching->count > 0 || searchers == 0;
}

void sw_update_search(sw_match *match, sw_team_fog *fog) {
    sw_searching *searching = fog->searching;
    if (!searching->active || match->now->tick % INTERVAL != 0) {
        return;
    }
    float speed = fastest_hidden(match, fog);
    if (speed < 0) {
        sw_occupancy_fill(fog->occupancy, 0, &match->interrupt);
        *searching = (sw_searching){0};
        return;
    }
    searching->due = sw_min(searching->due + SPREAD * speed * INTERVAL * SW_TICK_SECONDS, MAX_ITERATIONS);
    int32_t iterations = (int32_t)searching->due;
    searching->due -= (float)iterations;
    sw_field_step(fog->occupancy, iterations, &match->interrupt);
    if (++searching->stale >= PATIENCE) {
        /* The field takes the enemy to be moving, so a dead end drains into a corridor that is searched again
         * and again. One that keeps still is where the team has yet to look. */
        sw_occupancy_keep_unseen(fog->occupancy, fog->seen, &match->interrupt);
        searching->stale = 0;
    }
    if (!choose_places(match, fog)) {
        /* It has looked wherever they could be, and missed them, so they may be anywhere. */
        sw_occupancy_fill(fog->occupancy, 1e-3F, &match->interrupt);
        memset(fog->seen, 0, (size_t)match->grid->cell_count * sizeof *fog->seen);
        choose_places(match, fog);
    }
}
