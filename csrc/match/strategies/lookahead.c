/* Tries scripts (fighting.h) on forks of the match, and keeps each change that plays out better.
 *
 * This is portfolio greedy search: Churchill and Buro (2013), "Portfolio greedy search and simulation for
 * large-scale combat in StarCraft". A change is for a whole squad or for one agent. In the forks, the enemy
 * plays whichever built-in strategy has best explained its moves. All of a team's squads that play this are
 * searched together. */
#include "match/perception/knowledge.h"
#include "match/phases.h"
#include "match/strategies/fighting.h"
#include "match/world/fork.h"

#include <string.h>

/* The share of what is known of the enemy's strategy that lasts to the next search. */
#define MEMORY 0.9F
/* It searches once an enemy is within this many cells of the range of either. */
#define NEAR 2.0F

extern const sw_strategy sw_lookahead_strategy, sw_kite_strategy, sw_focus_strategy, sw_flow_strategy;
static const sw_strategy *const MODELS[] = {&sw_kite_strategy, &sw_focus_strategy, &sw_flow_strategy};

/* clang-format off */
/*   gather range  fear   dodge  rest  charge advance flank */
static const sw_script SCRIPTS[] = {
    {1.5F,  0.85F, 0.6F,  0.45F, 0.4F, 2,     1,      0,     true, true}, /* kite */
    {0,     0.3F,  0,     0,     1,    4,     1,      0,     true, true}, /* rush */
    {0,     1,     0.6F,  0.45F, 0.4F, 0.3F,  0,      0,     true, true}, /* wait */
    {0,     1,     1,     0.45F, 0.4F, 0,     -1,     0,     true, true}, /* retreat */
    {1.5F,  0.5F,  0.3F,  0.45F, 0.4F, 4,     1,      1,     true, true}, /* go round by the right */
    {1.5F,  0.5F,  0.3F,  0.45F, 0.4F, 4,     1,      -1,    true, true}, /* and by the left */
};
/* clang-format on */

enum { MODEL_COUNT = sizeof MODELS / sizeof(void *), SCRIPT_COUNT = sizeof SCRIPTS / sizeof *SCRIPTS };

typedef struct settings {
    int32_t interval, horizon, budget, models;
} settings;

/* clang-format off */
static const sw_parameter parameters[] = {
    {"lookahead.interval", offsetof(settings, interval), SW_TICKS, 0.4, 0, 1e6,
     "Seconds between searches, while an enemy is near."},
    {"lookahead.horizon", offsetof(settings, horizon), SW_TICKS, 1.2, 0.01, 60,
     "Seconds for which each choice is played out."},
    {"lookahead.budget", offsetof(settings, budget), SW_WHOLE, 300, 0, 1e6,
     "The ticks that one search may simulate."},
    {"lookahead.models", offsetof(settings, models), SW_FLAG, 1, 0, 1,
     "Whether it works out how the enemy plays: as kite, focus or flow. Otherwise it expects kite."},
    {0},
};
/* clang-format on */

typedef struct memory {
    sw_patience patience;
    int32_t next_search;
    float errors[MODEL_COUNT];
    uint8_t choices[]; /* a script for each member */
} memory;

static size_t memory_size(const sw_squad *squad) {
    return sizeof(memory) + (size_t)squad->plan->count;
}

static void follow_scripts(sw_match *match, sw_squad *squad) {
    (void)match;
    sw_fight(squad, SCRIPTS, ((memory *)squad->memory)->choices);
}

/* What its team plays in the forks. */
static const sw_strategy scripted = {
    .name = "scripted",
    .fights = true,
    .distance_count = 1,
    .memory_size = memory_size,
    .make_workspace = sw_equip_fighters,
    .direct = follow_scripts,
};

static bool searches_with(const sw_squad *squad, const sw_squad *other) {
    return other->plan->team == squad->plan->team && other->plan->strategy == &sw_lookahead_strategy &&
           other->state->alive > 0;
}

/* Everything is allocated now, since a tick may not. */
static sw_status make_workspace(sw_squad *squad) {
    sw_match *match = squad->match;
    SW_TRY(sw_need_fork(match, match->caller_interrupt));
    SW_EACH_SQUAD(match, other) {
        bool is_friend = other->plan->team == squad->plan->team;
        for (int i = 0; i < (is_friend ? 1 : MODEL_COUNT); i++) {
            SW_TRY(sw_fork_prepare(match->fork, sw_index_of(other), is_friend ? &scripted : MODELS[i],
                                   is_friend));
        }
    }
    return sw_equip_fighters(squad);
}

/* Leaves the fork in the present, with the team on its scripts. False if it was interrupted. */
static bool start_over(const sw_squad *squad, const sw_strategy *enemy, uint64_t seed) {
    sw_match *match = squad->match;
    if (sw_fork_reset(match->fork, squad, (sw_cast){&scripted, &scripted, enemy}, seed, &match->interrupt) !=
        SW_OK) {
        return false;
    }
    SW_EACH_SQUAD(match, other) {
        if (searches_with(squad, other)) {
            memcpy(match->fork->match->squads[sw_index_of(other)].memory, other->memory, memory_size(other));
        }
    }
    return true;
}

/* How far the enemies' velocities are from those that a strategy would give them. */
static float error_of(const sw_squad *squad, const sw_strategy *model) {
    sw_fork *fork = squad->match->fork;
    if (!start_over(squad, model, 0)) {
        return 0;
    }
    sw_fork_settle(fork);
    sw_decide(fork->match, &squad->match->interrupt);
    float error = 0;
    SW_EACH_ENEMY(squad->known, squad, group) {
        SW_EACH_ID(squad->match, group->ids, group->count, i, id) {
            sw_vec pace = sw_scale(sw_known_velocity(squad, id), 1 / sw_max(group->unit->speed, 1e-3F));
            error +=
                sw_age_of(squad, id) > 0 ? 0 : sw_length(sw_subtract(pace, fork->match->agents.heading[id]));
        }
    }
    return error;
}

static const sw_strategy *likeliest_model(const sw_squad *squad) {
    float *errors = ((memory *)squad->memory)->errors;
    int best = 0;
    for (int i = 0; ((const settings *)squad->plan->settings)->models && i < MODEL_COUNT; i++) {
        errors[i] = MEMORY * errors[i] + error_of(squad, MODELS[i]);
        best = errors[i] < errors[best] ? i : best;
    }
    return MODELS[best];
}

/* The team's strength less the others'. The root favours many wounded agents over a few whole ones. */
static float advantage(const sw_squad *own) {
    float sum = 0;
    SW_EACH_SQUAD(own->match, squad) {
        float weight = (sw_damage_rate(squad->unit) + 1) *
                       (float)(squad->plan->team == own->plan->team ? 1 : -!sw_is_neutral(squad));
        SW_EACH_LIVING(squad, i, id) {
            sum += weight * sqrtf((float)own->match->agents.health[id]);
        }
    }
    return sum;
}

/* Another script for one agent, or for all of its squad. */
typedef struct change {
    int32_t id;
    uint8_t script;
    bool for_all;
} change;

static void apply(const sw_match *match, change made) {
    const sw_squad *squad = sw_squad_of(match, made.id);
    uint8_t *choices = ((memory *)squad->memory)->choices;
    memset(choices + (made.for_all ? 0 : made.id - squad->first), made.script,
           made.for_all ? squad->plan->count : 1);
}

static float play_out(const sw_squad *squad, const sw_strategy *enemy, uint64_t seed, change tried) {
    const settings *own = squad->plan->settings;
    sw_fork *fork = squad->match->fork;
    if (!start_over(squad, enemy, seed)) {
        return 0;
    }
    apply(fork->match, tried);
    sw_fork_step(fork, own->horizon, &squad->match->interrupt);
    return advantage(fork->squad);
}

/* Lists in `ids` the searching agents that are in a fight, or about to be. Returns their number. */
static int32_t list_engaged(const sw_squad *squad, int32_t *ids) {
    float enemy_range = 0;
    SW_EACH_ENEMY(squad->known, squad, group) {
        enemy_range = sw_max(enemy_range, group->squad->range);
    }
    int32_t count = 0;
    SW_EACH_SQUAD(squad->match, other) {
        if (searches_with(squad, other)) {
            SW_EACH_LIVING(other, i, id) {
                ids[count] = id;
                count += sw_has_enemy_within(other, sw_position(squad->match, id),
                                             sw_max(other->range, enemy_range) + NEAR);
            }
        }
    }
    return count;
}

/* Starts from the first script for all. Every rollout has the same luck, so that only the change tells. */
static void search(sw_squad *squad) {
    sw_match *match = squad->match;
    const settings *own = squad->plan->settings;
    SW_EACH_SQUAD(match, other) {
        if (searches_with(squad, other)) {
            apply(match, (change){other->first, 0, true});
        }
    }
    int32_t *ids = match->found, count = list_engaged(squad, ids), rollouts = own->budget / own->horizon;
    if (count == 0 || rollouts < 2) {
        return;
    }
    const sw_strategy *enemy = likeliest_model(squad);
    sw_random random = {sw_hash_word(squad->state->controller_random.state, (uint64_t)match->now->tick)};
    uint64_t seed = sw_random_word(&random);
    float best = play_out(squad, enemy, seed, (change){ids[0], 0, false});
    for (; rollouts > 1 && !sw_interrupted(&match->interrupt); rollouts--) {
        change tried = {.id = ids[sw_random_below(&random, count)]};
        const sw_squad *other = sw_squad_of(match, tried.id);
        uint32_t present = ((memory *)other->memory)->choices[tried.id - other->first];
        tried.script = (uint8_t)((present + 1 + sw_random_below(&random, SCRIPT_COUNT - 1)) % SCRIPT_COUNT);
        tried.for_all = sw_random_below(&random, 2);
        float value = play_out(squad, enemy, seed, tried);
        if (value > best) {
            best = value;
            apply(match, tried);
        }
    }
}

static void direct(sw_match *match, sw_squad *squad) {
    const settings *own = squad->plan->settings;
    memory *kept = squad->memory;
    const sw_squad *first = match->squads;
    while (!searches_with(squad, first)) {
        first++;
    }
    if (first == squad && match->substep.first && match->now->tick >= kept->next_search) {
        kept->next_search = match->now->tick + own->interval;
        search(squad);
    }
    follow_scripts(match, squad);
}

const sw_strategy sw_lookahead_strategy = {
    .name = "lookahead",
    .parameters = parameters,
    .fights = true,
    .distance_count = 1,
    .memory_size = memory_size,
    .make_workspace = make_workspace,
    .direct = direct,
};
