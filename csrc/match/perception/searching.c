/* Where a team searches. It keeps an occupancy map of the enemies that are out of sight: they start where
 * they spawn or were last seen, spread at their speed, and are not where the team looks. */
#include "match/control/strategy.h"
#include "match/perception/fog.h"

/* Ticks between updates. */
#define INTERVAL 10
/* Iterations for each cell that the enemy could run. The field takes two to cross a cell diagonally. */
#define SPREAD 1.5F
/* More in one update would only even out what is even. */
#define MAX_ITERATIONS 64

/* An evader searches only for a squad that is its goal. */
bool sw_would_search(const sw_squad *squad) {
    const sw_strategy *strategy = squad->plan->strategy;
    return strategy->hunts || strategy->direct == NULL || squad->plan->goal_squad != NULL;
}

void sw_suspect(sw_outlook *outlook, const int32_t *cells, int32_t count) {
    if (outlook->whereabouts != NULL) {
        sw_occupancy_raise(outlook->whereabouts, cells, count, 1 / (float)count);
        outlook->searching->active = outlook->searching->news = true;
    }
}

/* The full speed of the fastest enemy that is out of sight, or -1 if there is none. */
static float fastest_hidden(const sw_match *match, const sw_outlook *outlook) {
    float fastest = -1;
    SW_EACH_SQUAD(match, squad) {
        for (int32_t i = 0; i < squad->state->alive && squad->unit->speed > fastest; i++) {
            fastest =
                outlook->known.seen_at[squad->living[i]] < match->now->tick ? squad->unit->speed : fastest;
        }
    }
    return fastest;
}

/* Clears what the team sees, and picks places for its searchers. Returns false if they have nowhere to look.
 */
static bool choose_places(sw_match *match, const sw_outlook *outlook) {
    sw_searching *searching = outlook->searching;
    int32_t searchers = 0;
    for (const sw_squad *const *own = outlook->squads; *own != NULL; own++) {
        SW_EACH_LIVING(*own, i, id) {
            sw_occupancy_look(outlook->whereabouts, sw_position(match, id), (*own)->plan->vision,
                              &match->interrupt);
            match->fog->found[searchers] = match->agents.cell[id];
            bool follows = (*own)->follows && id != (*own)->state->leader;
            searchers += sw_would_search(*own) && (*own)->unit->speed > 0 && !follows;
        }
    }
    searching->count =
        sw_occupancy_places(outlook->whereabouts, match->fog->leads, match->fog->found, searchers,
                            searching->places, searching->news ? 0 : searching->count, &match->interrupt);
    searching->news = false;
    return searching->count > 0 || searchers == 0;
}

void sw_update_search(sw_match *match, sw_outlook *outlook) {
    sw_searching *searching = outlook->searching;
    if (!searching->active || match->now->tick % INTERVAL != 0) {
        return;
    }
    float speed = fastest_hidden(match, outlook);
    if (speed < 0) {
        sw_occupancy_fill(outlook->whereabouts, 0, &match->interrupt);
        *searching = (sw_searching){0};
        return;
    }
    searching->due = sw_min(searching->due + SPREAD * speed * INTERVAL * SW_TICK_SECONDS, MAX_ITERATIONS);
    int32_t iterations = (int32_t)searching->due;
    searching->due -= (float)iterations;
    sw_field_step(outlook->whereabouts, iterations, &match->interrupt);
    if (!choose_places(match, outlook)) {
        /* It has looked wherever they could be, and missed them, so they may be anywhere. */
        sw_occupancy_fill(outlook->whereabouts, 1e-3F, &match->interrupt);
        choose_places(match, outlook);
    }
}
