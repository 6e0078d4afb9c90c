/* Puts the agents on the map. */
#include "match/phases.h"
#include "match/record/metrics.h"
#include "match/record/recording.h"
#include "match/world/placing.h"

static void prepare_agent(sw_match *match, sw_squad *squad, int32_t id) {
    sw_agents *agents = &match->agents;
    agents->squad[id] = (int32_t)(squad - match->squads);
    agents->courage[id] = squad->unit->courage_start;
    agents->aim[id] = SW_ANYONE;
    agents->target[id] = agents->shown_target[id] = SW_NOBODY;
    agents->windup[id] = -1;
    agents->route[id].until = -1;
    squad->living[id - squad->first] = id;
}

void sw_form_ranks(sw_squad *squad) {
    for (int32_t i = 0; i < squad->plan->count; i++) {
        uint32_t other = sw_random_below(&squad->state->random, i + 1);
        squad->ranking[i] = squad->ranking[other];
        squad->ranking[other] = squad->first + i;
    }
    sw_regroup(squad->match, squad);
}

static void appear(sw_match *match, sw_squad *squad) {
    squad->state->alive = squad->plan->count;
    for (int32_t id = squad->first; id < squad->first + squad->plan->count; id++) {
        match->agents.health[id] = squad->unit->health;
        sw_count_visit(squad, id, match->agents.cell[id]);
        sw_record_event(match, SW_EVENT_SPAWN, id, SW_NOBODY, squad->unit->health);
    }
    if (squad->has_leader) {
        sw_form_ranks(squad);
    }
}

void sw_enter(sw_match *match) {
    sw_place_entrants(match);
    SW_EACH_SQUAD(match, squad) {
        if (squad->plan->enter == match->now->tick && !match->stopped) {
            appear(match, squad);
        }
    }
}

void sw_seed_squad(sw_squad *squad) {
    squad->state->random = sw_squad_stream(squad, SW_BEHAVIOUR_STREAM);
    squad->state->controller_random = sw_squad_stream(squad, SW_CONTROLLER_STREAM);
}

void sw_prepare_squad(sw_squad *squad) {
    sw_match *match = squad->match;
    *squad->state = (sw_squad_state){.leader = SW_NOBODY, .tally.first_contact = -1};
    squad->state->tie_key =
        sw_random_stream(match->now->tie_seed, sw_hash_word(squad->plan->key, SW_TIE_STREAM)).state;
    sw_seed_squad(squad);
    for (int32_t i = 0; i < squad->plan->count; i++) {
        prepare_agent(match, squad, squad->first + i);
    }
}

void sw_spawn(sw_match *match) {
    SW_EACH_SQUAD(match, squad) {
        sw_prepare_squad(squad);
    }
}
