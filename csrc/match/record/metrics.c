#include "match/record/metrics.h"

#include "match/perception/nearby.h"
#include "steering/bearings.h"

#define ENCIRCLEMENT_RADIUS 10.0F
/* Ticks between samples. Agents move little in that time, and a sample costs as much as their contacts. */
#define ENCIRCLEMENT_INTERVAL 5

static void measure_around(sw_squad *hunters, sw_vec target) {
    sw_bearings around = sw_bearings_around(hunters->index, target, ENCIRCLEMENT_RADIUS);
    if (around.count >= 2) {
        hunters->state->tally.encirclement += sw_max(1 - sw_length(around.sum) / (float)around.count, 0);
        hunters->state->tally.encirclement_samples++;
    }
}

void sw_measure_encirclement(sw_match *match) {
    if (match->parent != NULL || match->now->tick % ENCIRCLEMENT_INTERVAL != 0) {
        return;
    }
    SW_EACH_SQUAD(match, squad) {
        if (!sw_keep_going(match, squad - match->squads)) {
            return;
        }
        if (squad->state->alive < 2 || sw_is_neutral(squad)) {
            continue;
        }
        const sw_knowledge *near = sw_near(&match->world, squad, ENCIRCLEMENT_RADIUS);
        SW_EACH_ENEMY(near, squad, enemy) {
            SW_EACH_ID(match, sw_neighbors_ids(enemy->index), enemy->count, i, id) {
                measure_around(squad, sw_position(match, id));
            }
        }
    }
}

void sw_squad_metrics(const sw_squad *squad, double *values) {
    const sw_tally *tally = &squad->state->tally;
    values[SW_METRIC_survivors] = sw_survivors(squad);
    values[SW_METRIC_first_contact] =
        tally->first_contact < 0 ? NAN : (double)tally->first_contact / SW_TICKS_PER_SECOND;
    values[SW_METRIC_damage_dealt] = tally->damage_dealt;
    values[SW_METRIC_encirclement] =
        tally->encirclement_samples == 0 ? NAN : tally->encirclement / (double)tally->encirclement_samples;
    values[SW_METRIC_route_overlap] =
        tally->visited_cells == 0 ? 0 : (double)tally->shared_cells / (double)tally->visited_cells;
    values[SW_METRIC_nodes_expanded] = (double)tally->nodes_expanded;
    values[SW_METRIC_cells_updated] = (double)tally->cells_updated;
    values[SW_METRIC_planner_seconds] = tally->planner_seconds;
}
