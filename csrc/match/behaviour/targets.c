/* Chooses whom to attack, and with what. */
#include "match/perception/knowledge.h"
#include "match/perception/nearby.h"
#include "match/phases.h"
#include "match/world/terrain.h"

/* With more agents than this, a single choice may weigh enough enemies to keep an interrupt waiting. */
#define LARGE_CROWD 20000

void sw_note_grudge(sw_match *match, const sw_hit *hit) {
    sw_grudges *grudges = &match->agents.grudges[hit->victim];
    int weakest = 0;
    for (int i = 0; i < SW_GRUDGES; i++) {
        if (!sw_is_alive(match, grudges->enemy[i])) {
            grudges->damage[i] = 0;
        }
        if (grudges->enemy[i] == hit->attacker) {
            grudges->damage[i] += hit->damage;
            return;
        }
        weakest = grudges->damage[i] < grudges->damage[weakest] ? i : weakest;
    }
    grudges->enemy[weakest] = hit->attacker;
    grudges->damage[weakest] = hit->damage;
}

static float damage_from(const sw_grudges *grudges, int32_t enemy) {
    for (int i = 0; i < SW_GRUDGES; i++) {
        if (grudges->enemy[i] == enemy) {
            return grudges->damage[i];
        }
    }
    return 0;
}

static void decide(const sw_match *match, const sw_decision *decision, int32_t id, int32_t enemy,
                   double *outputs) {
    const sw_agents *agents = &match->agents;
    const sw_unit *unit = sw_squad_of(match, id)->unit;
    double cues[SW_CUE_COUNT] = {
        [SW_CUE_DISTANCE] = sw_min(sw_gap(match, id, enemy) / unit->sight, 1),
        [SW_CUE_HEALTH] = fmin(agents->health[enemy] / sw_squad_of(match, enemy)->unit->health, 1),
        [SW_CUE_AGGRESSION] = sw_min(damage_from(&agents->grudges[id], enemy) / unit->health, 1),
        [SW_CUE_OWN_HEALTH] = fmin(agents->health[id] / unit->health, 1),
    };
    double inputs[SW_CUE_COUNT];
    for (int i = 0; i < decision->cue_count; i++) {
        inputs[i] = cues[decision->cues[i]];
    }
    sw_fuzzy_evaluate(decision->system, inputs, outputs, match->fuzzy_scratch);
}

/* The most desirable enemy in sight; of equals, the nearest. */
static int32_t best_target(sw_match *match, const sw_squad *squad, const sw_knowledge *near, int32_t id) {
    const sw_decision *choice = &squad->plan->target_choice;
    sw_vec position = sw_position(match, id);
    int32_t best = SW_NOBODY;
    double best_desire = -INFINITY;
    float best_squared = INFINITY;
    SW_EACH_ENEMY(near, squad, enemy) {
        int32_t count = sw_neighbors_within(enemy->index, position.x, position.y, squad->unit->sight,
                                            match->found, match->found_distances);
        for (int32_t i = 0; i < count; i++) {
            int32_t other = match->found[i];
            double desire = -INFINITY;
            if (choice->system != NULL) {
                decide(match, choice, id, other, &desire);
                desire = isnan(desire) ? -INFINITY : desire; /* no rule fired */
            }
            bool better =
                desire > best_desire || (desire == best_desire && match->found_distances[i] < best_squared);
            if (better && sw_can_see(match->grid, position, sw_position(match, other))) {
                best = other;
                best_desire = desire;
                best_squared = match->found_distances[i];
            }
        }
    }
    return best;
}

static sw_weapon best_weapon(const sw_match *match, const sw_squad *squad, int32_t id) {
    const sw_decision *choice = &squad->plan->attack_choice;
    int32_t target = match->agents.target[id];
    if (choice->system == NULL || target == SW_NOBODY) {
        return SW_ANY_WEAPON;
    }
    double desires[2];
    decide(match, choice, id, target, desires);
    double melee = desires[choice->output], shot = desires[1 - choice->output];
    return melee > shot || (isnan(shot) && !isnan(melee)) ? SW_MELEE : SW_SHOT;
}

void sw_choose_targets(sw_match *match) {
    sw_agents *agents = &match->agents;
    SW_EACH_SQUAD(match, squad) {
        if (!squad->chooses_targets || !sw_starts_step(squad)) {
            continue;
        }
        int32_t interval = squad->unit->target_interval > 0 ? squad->unit->target_interval : 1;
        const sw_knowledge *near = sw_near(squad->known, squad, squad->unit->sight);
        SW_EACH_LIVING(squad, i, id) {
            int32_t target = agents->target[id];
            bool lost = target != SW_NOBODY && (!sw_is_alive(match, target) || sw_age_of(squad, target) > 0);
            bool is_time = match->substep.first && (match->now->tick - 1 + id - squad->first) % interval == 0;
            if ((lost || is_time) && agents->aim[id] == SW_ANYONE) {
                agents->target[id] = best_target(match, squad, near, id);
                agents->weapon[id] = best_weapon(match, squad, id);
                if (match->agent_count > LARGE_CROWD && sw_interrupted(&match->interrupt)) {
                    return;
                }
            }
        }
    }
}

void sw_take_aim(sw_match *match) {
    sw_agents *agents = &match->agents;
    SW_EACH_SQUAD(match, squad) {
        if (!squad->state->gives_aims || !sw_starts_step(squad)) {
            continue;
        }
        SW_EACH_LIVING(squad, i, id) {
            int32_t aim = agents->aim[id];
            if (aim != SW_ANYONE) {
                bool sees = sw_is_alive(match, aim) && sw_age_of(squad, aim) == 0 &&
                            sw_gap(match, id, aim) < squad->unit->sight &&
                            sw_can_see(match->grid, sw_position(match, id), sw_position(match, aim));
                agents->target[id] = sees ? aim : SW_NOBODY;
                agents->weapon[id] = best_weapon(match, squad, id);
            }
        }
    }
}
