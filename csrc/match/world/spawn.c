/* Puts the agents on the map. */
#include "match/phases.h"
#include "match/record/metrics.h"
#include "match/record/recording.h"
#include "match/world/placing.h"

static void prepare_agent(sw_match *match, sw_squad *squad, int32_t id) {
    sw_agents *agents = &match->agents;
    agents->squad[id] = (int32_t)(squad - match->squads);
    agents->courage[id] = squad->unit->courage_start;
    agents->target[id] = SW_NOBODY;
    agents->windup[id] = -1;
    agents->route[id].until = -1;
    squad->living[id - squad->first] = id;
}

static void shuffle_ranking(sw_squad *squad) {
    for (int32_t i = 0; i < squad->plan->count; i++) {
        uint32_t other = sw_random_below(&squad->state->random, i + 1);
        squad->ranking[i] = squad->ranking[other];
        squad->ranking[other] = squad->first + i;
    }
}

static void appear(sw_match *match, sw_squad *squad) {
    squad->state->alive = squad->plan->count;
    for (int32_t id = squad->first; id < squad->first + squad->plan->count; id++) {
        match->agents.health[id] = squad->unit->health;
        sw_count_visit(squad, id, match->agents.cell[id]);
        sw_record_event(match, SW_EVENT_SPAWN, id, SW_NOBODY, squad->unit->health);
    }
    if (squad->has_leader) {
        shuffle_ranking(squad);
        sw_regroup(match, squad);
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

void sw_spawn(sw_match *match) {
    SW_EACH_SQUAD(match, squad) {
        sw_squad_state *state = squad->state;
        state->random = sw_squad_stream(squad, SW_BEHAVIOUR_STREAM);
        state->controller_random = sw_squad_stream(squad, SW_CONTROLLER_STREAM);
        state->tie_key = sw_squad_stream(squad, SW_TIE_STREAM).state;
        state->leader = SW_NOBODY;
        state->tally.first_contact = -1;
        for (int32_t i = 0; i < squad->plan->count; i++) {
            prepare_agent(match, squad, squad->first + i);
        }
    }
}
