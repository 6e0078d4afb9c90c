/* Finds each agent's nearest enemy, and the one that it touches. A touch lasts until the next strikes.
 */
#include "match/perception/nearby.h"
#include "match/phases.h"
#include "match/physics/bodies.h"
#include "match/record/metrics.h"
#include "match/world/terrain.h"

/* Keeps whichever of the known and the new enemy is nearer. */
static inline void keep_nearer(const sw_match *match, int32_t id, int32_t *known, int32_t enemy) {
    if (*known == SW_NOBODY || sw_gap(match, id, enemy) < sw_gap(match, id, *known)) {
        *known = enemy;
    }
}

static void sense_group(sw_match *match, sw_squad *squad, const sw_group *enemy) {
    sw_agents *agents = &match->agents;
    float contact = sw_contact_distance(squad, enemy->unit);
    float range = sw_max(contact, squad->awareness);
    SW_EACH_BY_PLACE(squad, i, id) {
        float squared = range * range;
        int32_t nearest = sw_neighbors_nearest(enemy->index, agents->x[id], agents->y[id], &squared);
        if (nearest != SW_NOBODY) {
            keep_nearer(match, id, &agents->nearest[id], nearest);
            /* Large bodies can overlap across a wall, but do not touch through it. */
            if (squared < contact * contact &&
                (contact <= 1 ||
                 sw_can_see(match->grid, sw_position(match, id), sw_position(match, nearest)))) {
                keep_nearer(match, id, &agents->touching[id], nearest);
                sw_count_contact(match, squad);
            }
        }
    }
}

void sw_sense(sw_match *match) {
    for (int32_t id = 0, count = match->agent_count; id < count; id++) {
        match->agents.nearest[id] = SW_NOBODY;
    }
    for (int32_t id = 0, count = match->substep.last ? match->agent_count : 0; id < count; id++) {
        match->agents.touching[id] = SW_NOBODY;
    }
    float largest = sw_nearby_largest_radius(match);
    SW_EACH_SQUAD(match, squad) {
        if (!sw_keep_going(match, squad - match->squads)) {
            return;
        }
        float range = sw_max(squad->unit->radius + largest + 0.6F, squad->awareness);
        const sw_knowledge *near = sw_near(squad->known, squad, range);
        SW_EACH_ENEMY(near, squad, enemy) {
            sense_group(match, squad, enemy);
        }
    }
}
