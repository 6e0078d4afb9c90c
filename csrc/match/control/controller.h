/* Controllers read their team's knowledge and write orders. Built-in strategies, users' strategies and
 * learners are all controllers, and nothing after them can tell which gave an order.
 *
 * An order is a direction and an aim, and holds until the next. A controller is called every `control.every`
 * ticks. One that is called in every tick is also called at the start of each later step of its squad in
 * which one of its agents covers over a cell a tick, since that agent would otherwise run past its turnings.
 * All that a controller keeps is in the match's arena. */
#pragma once

#include "match/world/state.h"

/* The caller's, for every squad whose strategy is not built in. `decide` reads the view, may make the
 * requests of requests.h, and submits orders. If it fails, the match is as it was before the call. */
typedef struct sw_controller {
    sw_status (*decide)(void *context, sw_view *view);
    void *context;
} sw_controller;

/* Has the squads that are due directed: by the caller's controller and, as a phase, by built-in strategies.
 */
sw_status sw_ask_controller(sw_match *match, const sw_controller *controller);
void sw_run_strategies(sw_match *match);

/* Gets a view ready for a call, or for the same call again: it takes back a failed one's drawings and random
 * numbers. */
sw_status sw_begin_call(sw_view *view);

/* Orders an agent along (x, y), at full speed from length 1. SW_INVALID unless that is finite. */
sw_status sw_give_order(sw_match *match, int32_t id, const double *direction);

/* Orders an agent to attack only `aim`, which is SW_ANYONE or has passed sw_may_attack. */
static inline void sw_give_aim(const sw_squad *squad, int32_t id, int32_t aim) {
    const sw_agents *agents = &squad->match->agents;
    if (agents->aim[id] != aim) {
        agents->aim[id] = aim;
        agents->target[id] = SW_NOBODY;
        squad->state->gives_aims = true;
    }
}

/* Gives the living agents the aims of the view, or frees them if it has none. */
void sw_give_aims(const sw_view *view);

/* Where a learner heads when it chooses to attack a known enemy: straight there, until it can shoot. */
sw_vec sw_close_in(const sw_squad *squad, int32_t id, int32_t enemy);
