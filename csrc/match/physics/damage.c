/* The hits of a tick land together, so the order of the squads favours nobody. */
#include "match/phases.h"
#include "match/record/metrics.h"
#include "match/record/recording.h"

/* Parameters are float32, in which a health of 1 is a little more than five hits of 0.2. Life below this
 * share of the whole is such a rounding error, unless it is enough to have been meant. */
#define ROUNDING_SHARE 0x1p-23
#define MAX_ROUNDING 0.0625

/* Breaks ties between equal hits at random, and not by id. */
static uint64_t tie_breaker(const sw_match *match, int32_t id) {
    const sw_squad *squad = sw_squad_of(match, id);
    return sw_hash_word(squad->state->random.state + (uint64_t)match->now->tick,
                        (uint64_t)(id - squad->first));
}

static bool is_harder(const sw_match *match, const sw_hit *a, const sw_hit *b) {
    return a->damage != b->damage ? a->damage > b->damage
                                  : tie_breaker(match, a->attacker) > tie_breaker(match, b->attacker);
}

void sw_queue_hit(sw_match *match, int32_t attacker, int32_t victim, float damage) {
    sw_agents *agents = &match->agents;
    if (match->now->tick <= agents->safe_until[victim]) {
        return;
    }
    int32_t index = match->now->hit_count++;
    sw_hit *hit = &match->hits[index];
    *hit = (sw_hit){attacker, victim, damage};
    if (agents->incoming[victim] == 0 || is_harder(match, hit, &match->hits[agents->hardest_hit[victim]])) {
        agents->hardest_hit[victim] = index;
    }
    bool only_hardest = sw_squad_of(match, victim)->unit->invulnerable > 0;
    agents->incoming[victim] =
        only_hardest ? match->hits[agents->hardest_hit[victim]].damage : agents->incoming[victim] + damage;
}

void sw_credit_hit(sw_match *match, const sw_hit *hit, double dealt) {
    sw_squad *squad = hit->attacker == SW_NOBODY ? NULL : sw_squad_of(match, hit->attacker);
    const sw_squad *victims = sw_squad_of(match, hit->victim);
    if (squad != NULL && squad->plan->team != victims->plan->team && !sw_is_neutral(victims)) {
        squad->state->tally.damage_dealt += dealt;
        sw_count_contact(match, squad);
        sw_note_grudge(match, hit);
    }
    sw_record_event(match, SW_EVENT_HIT, hit->attacker, hit->victim, (float)dealt);
}

/* Attackers share the life that was taken, so overkill counts for nobody. */
static void credit(sw_match *match, int32_t index) {
    const sw_agents *agents = &match->agents;
    sw_hit *hit = &match->hits[index];
    if (sw_squad_of(match, hit->victim)->unit->invulnerable > 0 &&
        agents->hardest_hit[hit->victim] != index) {
        return;
    }
    double dealt = hit->damage * fmin(agents->health[hit->victim] / agents->incoming[hit->victim], 1);
    sw_credit_hit(match, hit, dealt);
    if (sw_has_rules(match)) {
        match->past_hits[match->now->past_hit_count++] = (sw_hit){hit->attacker, hit->victim, (float)dealt};
    }
}

void sw_note_kill(sw_match *match, int32_t attacker, int32_t victim) {
    match->agents.returns_at[victim] = match->now->tick + sw_squad_of(match, victim)->plan->respawn;
    sw_record_event(match, SW_EVENT_KILL, attacker, victim, 0);
}

/* Returns whether the victim died. */
static bool wound(sw_match *match, const sw_hit *hardest) {
    sw_agents *agents = &match->agents;
    int32_t victim = hardest->victim;
    const sw_unit *unit = sw_squad_of(match, victim)->unit;
    double left = agents->health[victim] - agents->incoming[victim];
    agents->health[victim] = left > fmin(unit->health * ROUNDING_SHARE, MAX_ROUNDING) ? left : 0;
    agents->incoming[victim] = 0;
    agents->safe_until[victim] = match->now->tick + unit->invulnerable;
    if (agents->health[victim] == 0) {
        sw_note_kill(match, hardest->attacker, victim);
    }
    return agents->health[victim] == 0;
}

static void remove_dead(sw_match *match, sw_squad *squad) {
    int32_t alive = 0;
    SW_EACH_LIVING(squad, i, id) {
        squad->living[alive] = id;
        alive += sw_is_alive(match, id);
    }
    bool losses = alive < squad->state->alive;
    squad->state->alive = alive;
    if (losses && squad->has_leader) {
        sw_regroup(match, squad);
    }
}

void sw_land_damage(sw_match *match) {
    int32_t count = match->now->hit_count;
    bool deaths = false;
    for (int32_t i = 0; i < count; i++) {
        credit(match, i);
    }
    for (int32_t i = 0; i < count; i++) {
        if (match->agents.hardest_hit[match->hits[i].victim] == i) {
            deaths |= wound(match, &match->hits[i]);
        }
    }
    match->now->hit_count = 0;
    if (deaths) {
        SW_EACH_SQUAD(match, squad) {
            remove_dead(match, squad);
        }
    }
}
