/* When agents strike and shoot. */
#include "match/behaviour/messages.h"
#include "match/perception/knowledge.h"
#include "match/phases.h"
#include "match/physics/bodies.h"
#include "match/world/terrain.h"

static bool in_range(const sw_match *match, int32_t id, int32_t enemy, float range) {
    return sw_is_alive(match, enemy) && sw_gap(match, id, enemy) < range &&
           sw_can_see(match->grid, sw_position(match, id), sw_position(match, enemy));
}

static bool can_attack(const sw_agents *agents, int32_t id, sw_weapon weapon) {
    return agents->stance[id] != SW_FLEE && !agents->jumping[id] &&
           (agents->weapon[id] == SW_ANY_WEAPON || agents->weapon[id] == weapon);
}

/* The enemy that it is winding up against, or SW_NOBODY. */
static int32_t within_reach(const sw_match *match, const sw_squad *squad, int32_t id) {
    int32_t aim = match->agents.aim[id], touching = match->agents.touching[id];
    if (aim == SW_ANYONE || aim == touching) {
        return aim == SW_ANYONE && sw_is_neutral(squad) ? SW_NOBODY : touching;
    }
    bool reaches = aim != SW_NOBODY &&
                   in_range(match, id, aim, sw_contact_distance(squad, sw_squad_of(match, aim)->unit));
    return reaches ? aim : SW_NOBODY;
}

static void strike(sw_match *match, sw_squad *squad) {
    sw_agents *agents = &match->agents;
    const sw_unit *unit = squad->unit;
    int32_t tick = match->now->tick;
    SW_EACH_LIVING(squad, i, id) {
        int32_t victim = within_reach(match, squad, id), chosen = agents->target[id];
        if (victim == SW_NOBODY || tick < agents->rested_at[id] || !can_attack(agents, id, SW_MELEE)) {
            continue;
        }
        if (agents->windup[id] < 0) {
            agents->windup[id] = (int32_t)sw_random_below(&squad->state->random, unit->melee_windup + 1);
        }
        if (agents->windup[id]-- > 0) {
            continue;
        }
        if (chosen != SW_NOBODY &&
            in_range(match, id, chosen, sw_contact_distance(squad, sw_squad_of(match, chosen)->unit))) {
            victim = chosen;
        }
        sw_queue_hit(match, id, victim, unit->melee_damage);
        agents->rested_at[id] = tick + unit->melee_rest;
    }
}

/* The leader times its order to arrive as the squad finishes reloading. */
static void order_volley(sw_match *match, sw_squad *squad) {
    sw_squad_state *state = squad->state;
    int32_t delay = squad->unit->volley_delay, target = match->agents.target[state->leader];
    bool loaded =
        state->volley_tick == 0 || match->now->tick + delay >= state->volley_tick + squad->unit->shot_reload;
    if (!state->volley_ordered && loaded && target != SW_NOBODY) {
        state->volley_ordered = true;
        sw_message order = {
            .sender = state->leader, .receiver = SW_NOBODY, .kind = SW_VOLLEY, .payload = target};
        sw_send_message(match, order, delay);
    }
}

static void shoot(sw_match *match, sw_squad *squad) {
    sw_agents *agents = &match->agents;
    const sw_unit *unit = squad->unit;
    int32_t tick = match->now->tick, ordered = SW_NOBODY;
    bool waits = false;
    if (unit->volley_delay > 0) {
        order_volley(match, squad);
        waits = squad->state->volley_tick != tick;
        ordered = waits || sw_age_of(squad, squad->state->volley_target) > 0 ? SW_NOBODY
                                                                             : squad->state->volley_target;
    }
    SW_EACH_LIVING(squad, i, id) {
        /* An aim is an order to fire, so it takes the place of the leader's. */
        bool is_free = agents->aim[id] == SW_ANYONE;
        if ((is_free && (waits || sw_is_neutral(squad))) || tick < agents->loaded_at[id] ||
            !can_attack(agents, id, SW_SHOT)) {
            continue;
        }
        int32_t target = is_free && in_range(match, id, ordered, unit->sight) ? ordered : agents->target[id];
        if (in_range(match, id, target, unit->sight)) {
            sw_fire(match, squad, id, target);
            agents->loaded_at[id] = tick + unit->shot_reload;
            agents->moves_at[id] = tick + unit->shot_pause;
        }
    }
}

void sw_attack(sw_match *match) {
    SW_EACH_SQUAD(match, squad) {
        if (!squad->state->gives_aims && sw_is_neutral(squad)) {
            continue;
        }
        if (squad->unit->melee_damage > 0) {
            strike(match, squad);
        }
        if (squad->unit->shot_damage > 0 && squad->state->alive > 0) {
            shoot(match, squad);
        }
    }
}
