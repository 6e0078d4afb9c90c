/* Puts the agents on the map. */
#include "match/perception/fog.h"
#include "match/phases.h"
#include "match/record/metrics.h"
#include "match/record/recording.h"
#include "match/world/placing.h"

static void prepare_agent(sw_match *match, sw_squad *squad, int32_t id) {
    sw_agents *agents = &match->agents;
    agents->squad[id] = sw_index_of(squad);
    agents->speed[id] = squad->unit->speed;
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

void sw_revive(sw_squad *squad, int32_t id) {
    sw_match *match = squad->match;
    sw_agents *agents = &match->agents;
    agents->health[id] = squad->unit->health;
    agents->vx[id] = agents->vy[id] = 0;
    agents->order[id] = agents->intent[id] = agents->heading[id] = (sw_vec){0, 0};
    agents->target[id] = SW_NOBODY;
    agents->windup[id] = agents->route[id].until = -1;
    agents->jam[id] = (sw_jam){0};
    agents->jumping[id] = agents->reached[id] = false;
    agents->stance[id] = SW_IDLE;
    agents->courage[id] = squad->unit->courage_start;
    sw_record_event(match, SW_EVENT_SPAWN, id, SW_NOBODY, squad->unit->health);
    sw_lose_sight_of(squad, id);
}

void sw_list_living(sw_squad *squad) {
    squad->state->alive = 0;
    for (int32_t id = squad->first; id < squad->first + squad->plan->count; id++) {
        squad->living[squad->state->alive] = id;
        squad->state->alive += sw_is_alive(squad->match, id);
    }
    if (squad->has_leader && squad->state->leader == SW_NOBODY) {
        sw_form_ranks(squad);
    } else if (squad->has_leader) {
        sw_regroup(squad->match, squad);
    }
}

static void respawn(sw_match *match, sw_squad *squad) {
    int32_t *ids = match->found, count = 0;
    for (int32_t id = squad->first; id < squad->first + squad->plan->count; id++) {
        ids[count] = id;
        count += !sw_is_alive(match, id) && match->agents.returns_at[id] == match->now->tick;
    }
    if (count > 0) {
        sw_place_again(squad, ids, count);
        for (int32_t i = 0; i < count; i++) {
            sw_revive(squad, ids[i]);
        }
        sw_list_living(squad);
    }
}

void sw_enter(sw_match *match) {
    sw_place_entrants(match);
    SW_EACH_SQUAD(match, squad) {
        if (squad->plan->enter == match->now->tick && !match->stopped) {
            appear(match, squad);
        } else if (squad->plan->respawn > 0 && sw_survivors(squad) < squad->plan->count &&
                   match->now->tick > 0) {
            respawn(match, squad);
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
