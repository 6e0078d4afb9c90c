/* Everything that a match holds.
 *
 * Whatever lasts from tick to tick lives in one block, the arena, and holds no pointers, so a copy of a match
 * is a copy of the arena and the scent fields. The structs sw_match and sw_squad only point into it. */
#pragma once

#include "base/compiler.h"
#include "base/random.h"
#include "base/vector.h"
#include "diffusion/field.h"
#include "grid/search.h"
#include "match/world/ground.h"
#include "steering/neighbors.h"

#define SW_NOBODY (-1)
/* The aim of an agent that picks its own targets. */
#define SW_ANYONE (-2)
#define SW_TICK_SECONDS (1.0F / SW_TICKS_PER_SECOND)
#define SW_GRUDGES 4

typedef enum sw_weapon { SW_ANY_WEAPON, SW_MELEE, SW_SHOT } sw_weapon;

/* A follower steers, or is on A* until its message to switch back arrives. */
typedef enum sw_detour { SW_STEERING, SW_DETOURING, SW_BACK_FROM_DETOUR } sw_detour;

typedef struct sw_route {
    int32_t length, next; /* in the agent's share of its squad's route_cells */
    int32_t until;        /* the last tick on which it is followed */
    int32_t from_cell;    /* where the agent was when `waypoint` was picked */
    sw_vec waypoint;
} sw_route;

/* How a solid agent fares among other bodies. All zero when none is near. */
typedef struct sw_jam {
    sw_vec anchor;   /* where it last made progress */
    float effort;    /* the cells that it could have walked since it, or the queue before it, last did */
    float slip;      /* the cells that it may still walk through friends */
    float swerve;    /* sideways, as a share of its step */
    int16_t held;    /* above 0 if bodies have lately cut its step short */
    int16_t crowded; /* whether it touches a friend */
} sw_jam;

/* The damage taken from the enemies that have dealt the most. */
typedef struct sw_grudges {
    int32_t enemy[SW_GRUDGES];
    float damage[SW_GRUDGES];
} sw_grudges;

/* The agents' arrays, indexed by id. Ids run through the squads in order. */
#define SW_AGENT_ARRAYS(X)                                                                                   \
    X(float, x)                                                                                              \
    X(float, y)                                                                                              \
    X(float, vx) /* cells a second */                                                                        \
    X(float, vy)                                                                                             \
    X(sw_vec, rounding) /* what it has moved that x and y are too coarse to show */                          \
    X(double, health)   /* 0 once dead, and before it enters */                                              \
    X(int32_t, squad)                                                                                        \
    X(float, speed)        /* its full speed, which rules may change */                                      \
    X(int32_t, returns_at) /* the tick at whose end it respawns, if it is dead */                            \
    X(double, action)      /* what it asks of the rules */                                                   \
    X(double, mark)        /* the first column of the rules' state */                                        \
    X(int32_t, cell)       /* of its squad's ground: the one under it or, in a jump, its landing */          \
    X(sw_vec, order)       /* where its controller sends it, until the next order; length 1 is full speed */ \
    X(sw_vec, intent)      /* the order, or what tactics put in its place */                                 \
    X(float, steer_x)      /* the sum of the steering forces */                                              \
    X(float, steer_y)                                                                                        \
    X(sw_vec, heading)   /* intent and steering together, smoothed */                                        \
    X(int32_t, nearest)  /* enemy, within the squad's awareness */                                           \
    X(int32_t, touching) /* the nearest enemy that it has touched since the last strikes */                  \
    X(int32_t, aim)      /* the one that it is ordered to attack, SW_NOBODY or SW_ANYONE */                  \
    X(int32_t, target)   /* the visible enemy that it has chosen, or aims at */                              \
    X(uint8_t, weapon)   /* an sw_weapon */                                                                  \
    X(int32_t, windup)   /* ticks of contact left before a strike, or -1 */                                  \
    X(int32_t, rested_at)                                                                                    \
    X(int32_t, loaded_at)                                                                                    \
    X(int32_t, moves_at)                                                                                     \
    X(int32_t, safe_until)                                                                                   \
    X(double, incoming)     /* damage in this tick */                                                        \
    X(int32_t, hardest_hit) /* in this tick, as an index into hits */                                        \
    X(sw_jam, jam)                                                                                           \
    X(sw_route, route)                                                                                       \
    X(uint8_t, stance)  /* an sw_agent_state that tactics impose; SW_IDLE if they impose none */             \
    X(uint8_t, engaged) /* an enemy, and not its order, has set its intent */                                \
    X(uint8_t, reached) /* it has been in its squad's goal zone */                                           \
    X(uint8_t, jumping)                                                                                      \
    X(uint8_t, detouring) /* an sw_detour */                                                                 \
    X(uint8_t, shown)     /* the state last recorded */                                                      \
    X(int32_t, shown_target)                                                                                 \
    X(float, courage)                                                                                        \
    X(sw_vec, landing)                                                                                       \
    X(sw_vec, wander)                                                                                        \
    X(sw_vec, place) /* in the formation */                                                                  \
    X(sw_grudges, grudges)

typedef struct sw_agents {
#define X(type, name) type *name; /* NOLINT(bugprone-macro-parentheses) */
    SW_AGENT_ARRAYS(X)
#undef X
} sw_agents;

typedef struct sw_shot {
    sw_vec position, step;
    int32_t shooter, target;
    float ticks_left;
} sw_shot;

typedef struct sw_hit {
    int32_t attacker, victim;
    float damage;
} sw_hit;

typedef struct sw_message {
    int64_t order; /* of sending */
    int32_t due;
    int32_t sender;
    int32_t receiver; /* SW_NOBODY for the sender's whole squad */
    int32_t kind;
    int32_t payload;
} sw_message;

/* The sums behind a squad's metrics. */
typedef struct sw_tally {
    int32_t first_contact; /* a tick, or -1 */
    int64_t visited_cells, shared_cells;
    int64_t encirclement_samples, nodes_expanded, cells_updated;
    double encirclement, damage_dealt, planner_seconds;
} sw_tally;

enum { SW_NEW_IN_CHARGE = 1, SW_NEW_TERRAIN = 2 };

typedef struct sw_squad_state {
    int32_t alive;
    int32_t unknown; /* in a fork: the living agents that it leaves out */
    sw_random random;
    uint64_t tie_key; /* see sw_break_tie */

    int32_t due;                 /* the ticks played when its controller is next called */
    int64_t round;               /* counts those calls, for the cache of distance fields */
    sw_random controller_random; /* behind view.random */
    bool has_drawn;
    bool gives_aims; /* some aim has been other than SW_ANYONE */
    uint8_t afresh;  /* why its strategy must plan again in this tick, or 0 */

    int32_t leader;
    sw_vec facing; /* the leader's smoothed heading */
    bool volley_ordered;
    int32_t volley_tick, volley_target;
    sw_tally tally;
} sw_squad_state;

/* An entry of a squad's cache of distance fields. Only this much is in the arena, so a copy of a match grows
 * the field again. */
typedef struct sw_field_entry {
    uint64_t key;    /* of its goals and terrain; 0 until it is first used */
    int64_t used_in; /* a round */
    int64_t counted; /* the expansions that are in the squad's tally */
} sw_field_entry;

typedef struct sw_distances {
    int32_t capacity;
    sw_field_entry *entries;
    sw_search **fields; /* NULL until needed, for a user's strategy */
    uint32_t begun;     /* a bit for each field that is the one that its entry describes */
} sw_distances;

/* Those agents of one squad that a team knows of. */
typedef struct sw_group {
    const struct sw_squad *squad;
    const sw_unit *unit;
    int32_t team, count;
    bool is_neutral;
    const int32_t *ids;        /* in order */
    const sw_neighbors *index; /* of those that the team sees now */
} sw_group;

/* What a team knows: a list of groups in the order of their squads, and their agents' bodies by id. */
typedef struct sw_knowledge {
    sw_group *groups, *end;
    sw_motion motion;
    double *health, *mark;
    int32_t *cell;
    int32_t *seen_at; /* the tick at whose end each was last seen; NULL without fog */
    int32_t tick;     /* with fog: that of the last look */
} sw_knowledge;

typedef struct sw_squad {
    struct sw_match *match;
    const sw_knowledge *known; /* its team's */
    const sw_squad_plan *plan;
    const sw_unit *unit;
    sw_ground ground; /* on which it moves and finds routes. Sight and shots use the match's grid. */
    int32_t first;    /* id */
    int32_t route_capacity;
    float top_speed; /* of any of its agents */
    float max_step;  /* the most that an agent moves in one step, on any ground and pushed or not */
    float awareness; /* how far off it needs to know its nearest enemy */
    float range;     /* the distance between centres within which it can hurt any enemy */
    /* What its parameters switch on. A phase skips the squads that do not use it. */
    bool flocks, follows, has_leader, chooses_targets, fears;
    struct {
        int32_t start, end;
    } step;        /* its present one; see sw_substep */
    float stride;  /* the most cells a tick that any of its agents could cover, as that step began */
    bool directed; /* its controller has been called in that step */

    sw_squad_state *state;
    int32_t *living;      /* ids in order; state->alive of them */
    int32_t *route_cells; /* route_capacity for each member */
    int32_t *ranking;     /* ids in the random order in which they take formation places */
    int32_t *visitors;    /* for each cell: 0, its only visitor's id + 1, or -1 for several. May be NULL. */
    sw_vec *history;      /* unit->smoothing headings for each member */
    void *memory;         /* the controller's own: a strategy's, or the rows of a view's state */

    sw_neighbors *index;
    sw_search *search; /* scratch for A*, which squads on one ground share */
    sw_field *scent;   /* NULL unless its strategy has one */
    sw_distances distances;
    void *workspace; /* the strategy's scratch */
} sw_squad;

typedef struct sw_progress {
    int32_t tick; /* ticks done or, inside a tick, the one under way */
    int32_t outcome, winner, reason;
    int32_t shot_count, hit_count, message_count;
    int32_t past_hit_count;
    int64_t messages_sent;
    uint64_t seed;     /* the caller's, mixed with the map, so that no two maps share their luck */
    uint64_t tie_seed; /* the same, but a fork keeps it: it only settles who gives way, and equal routes */
    uint64_t revision; /* of the terrain. Whatever is worked out from the terrain and kept is keyed on it. */
} sw_progress;

/* The parts of a tick in which substeps are timed. */
#define SW_TICK_PARTS 2048

/* A squad covers a tick in steps of its own, which are halved until nobody moves further than sw_longest_step
 * in one. A substep lasts until the next of any squad's steps ends. */
typedef struct sw_substep {
    int32_t start, end; /* in parts */
    bool first, last;
} sw_substep;

/* What one team has done in one zone. */
typedef struct sw_score {
    int32_t arrivals, held; /* agents, and ticks */
} sw_score;

typedef struct sw_team_state {
    bool remains;  /* it has agents that are alive or have yet to enter */
    bool out;      /* it can no longer win */
    double points; /* its score under the rules */
} sw_team_state;

typedef struct sw_fog sw_fog;
typedef struct sw_fork sw_fork;
typedef struct sw_nearby sw_nearby;
typedef struct sw_observer sw_observer;
typedef struct sw_placing sw_placing;
typedef struct sw_recording sw_recording;
typedef struct sw_resource sw_resource;
typedef struct sw_terrain sw_terrain;
typedef struct sw_view sw_view;

typedef struct sw_match {
    const sw_scenario *scenario;
    const sw_grid *grid;
    int32_t agent_count, squad_count;
    int32_t shot_capacity, place_capacity;
    sw_squad *squads;
    sw_knowledge world; /* everyone, as they are */
    /* Each is NULL in a match that has no use for it. */
    sw_fog *fog;
    sw_nearby *nearby;
    sw_view *view, *world_view;
    sw_observer *observer;
    sw_terrain *terrain;           /* behind `grid`, where rules may change it */
    sw_fork *fork;                 /* for strategies that search, and view.builtin */
    const struct sw_match *parent; /* of a fork: the real match */

    sw_resource *resources; /* all that it must free; see resources.h */
    bool out_of_memory;

    unsigned char *arena;
    size_t arena_size;
    size_t common_size; /* of its first part, which a fork lays out alike */
    sw_progress *now;
    sw_agents agents;
    sw_shot *shots;
    sw_hit *hits;
    sw_message *messages; /* a heap */
    sw_team_state *teams;
    sw_score *scores; /* by zone and team */
    uint8_t *arrived; /* by zone and agent */
    /* For the user's rules. A fork has none of these. */
    sw_hit *past_hits; /* since they were last called */
    double *rules_state;
    double *layers; /* each a row-major array of height × width */
    struct sw_rules_state *rules;
    sw_field *spreaders[SW_MAX_LAYERS]; /* NULL for a layer that keeps still */

    /* Scratch, which no phase leaves anything in. */
    int32_t *found; /* room for every agent */
    float *found_distances;
    sw_vec *place_positions; /* behind an sw_places */
    int32_t *place_cells;
    struct sw_arrival *arrivals; /* by id */
    struct sw_body *bodies;      /* by id */
    void *fuzzy_scratch;
    sw_search *searches[SW_MAX_GROUND_SIDE + 1]; /* for A*, by the side of the ground */
    sw_placing *placing;
    struct sw_fighter *fighters; /* by id, for strategies that fight */

    sw_substep substep;
    sw_recording *recording;
    sw_interrupt interrupt; /* what the loops and kernels of a tick ask */
    const sw_interrupt *caller_interrupt;
    double tick_deadline;
    bool mid_tick;     /* a tick is under way */
    bool awaits_rules; /* everyone has moved in it, and the rules have yet to succeed */
    bool in_phases;    /* and not in a caller's controller */
    bool stopped;      /* an interrupt has left its state half written, so it is of no further use */
} sw_match;

/* The condition of a loop whose steps may each be long in a dense crowd. An interrupt ends the loop early,
 * and the tick is then given up, so whatever follows need only be safe. */
static inline bool sw_keep_going(const sw_match *match, ptrdiff_t step) {
    return !SW_UNLIKELY((step & 63) == 63) || !sw_interrupted(&match->interrupt);
}

/* Loops. Each declares the variables that its caller names. */
/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are names to declare */
#define SW_EACH_SQUAD(match, squad)                                                                          \
    for (sw_squad *squad = (match)->squads; squad < (match)->squads + (match)->squad_count; squad++)

/* The groups in `knowledge` that are of another team than the squad. Neutrals are nobody's enemy. */
#define SW_EACH_ENEMY(knowledge, squad, group)                                                               \
    for (const sw_group *group = (knowledge)->groups; group < (knowledge)->end; group++)                     \
        if (sw_is_enemy(squad, group))

/* `count` is read once, since the compiler cannot tell that no store in the loop changes it. */
#define SW_EACH_ID(match, ids, count, i, id)                                                                 \
    for (int32_t i = 0, id = 0, i##_end = (count);                                                           \
         i < i##_end && sw_keep_going(match, i) && (id = (ids)[i], true); i++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* `id` is the squad's i-th living agent. */
#define SW_EACH_LIVING(squad, i, id) SW_EACH_ID((squad)->match, (squad)->living, (squad)->state->alive, i, id)

/* The same agents with neighbours together, so that queries about them stay in the cache. */
#define SW_EACH_BY_PLACE(squad, i, id)                                                                       \
    SW_EACH_ID((squad)->match, sw_neighbors_ids((squad)->index), (squad)->state->alive, i, id)

static inline bool sw_is_enemy(const sw_squad *squad, const sw_group *group) {
    return group->team != squad->plan->team && !group->is_neutral;
}

static inline bool sw_is_neutral(const sw_squad *squad) {
    return squad->plan->team == squad->match->scenario->team_count;
}

/* The teams, and the neutrals if there are any. */
static inline int32_t sw_side_count(const sw_scenario *scenario) {
    return scenario->team_count + scenario->has_neutrals;
}

static inline bool sw_has_rules(const sw_match *match) {
    return match->rules != NULL;
}

static inline size_t sw_map_area(const sw_match *match) {
    return (size_t)match->grid->width * (size_t)match->grid->height;
}

static inline int32_t sw_ticks_played(const sw_match *match) {
    return match->now->tick - match->mid_tick;
}

static inline sw_vec sw_position(const sw_match *match, int32_t id) {
    return (sw_vec){match->agents.x[id], match->agents.y[id]};
}

static inline sw_vec sw_velocity(const sw_match *match, int32_t id) {
    return (sw_vec){match->agents.vx[id], match->agents.vy[id]};
}

static inline float sw_gap(const sw_match *match, int32_t a, int32_t b) {
    return sw_length(sw_subtract(sw_position(match, a), sw_position(match, b)));
}

static inline bool sw_is_alive(const sw_match *match, int32_t id) {
    return id != SW_NOBODY && match->agents.health[id] > 0;
}

/* The agents that are alive or have yet to enter. */
static inline int32_t sw_survivors(const sw_squad *squad) {
    const sw_squad_state *state = squad->state;
    return squad->match->now->tick < squad->plan->enter ? squad->plan->count : state->alive + state->unknown;
}

static inline int32_t sw_index_of(const sw_squad *squad) {
    return (int32_t)(squad - squad->match->squads);
}

/* NULL unless its goal is a squad. */
static inline const sw_squad *sw_goal_squad(const sw_squad *squad) {
    return squad->plan->goal_squad == SW_NOBODY ? NULL : &squad->match->squads[squad->plan->goal_squad];
}

static inline bool sw_is_armed(const sw_unit *unit) {
    return unit->melee_damage > 0 || unit->shot_damage > 0;
}

/* The damage of its attack that reaches furthest. */
static inline float sw_damage_of(const sw_unit *unit) {
    return unit->shot_damage > 0 ? unit->shot_damage : unit->melee_damage;
}

static inline bool sw_is_large(const sw_squad *squad) {
    return squad->ground.side > 1;
}

static inline sw_squad *sw_squad_of(const sw_match *match, int32_t id) {
    return &match->squads[match->agents.squad[id]];
}

typedef enum sw_stream {
    SW_SPAWN_STREAM,
    SW_BEHAVIOUR_STREAM,
    SW_TIE_STREAM,
    SW_CONTROLLER_STREAM,
    SW_NUMPY_STREAM, /* seeds view.rng */
} sw_stream;

/* One of a squad's own streams, from its start. */
static inline sw_random sw_squad_stream(const sw_squad *squad, sw_stream stream) {
    return sw_random_stream(squad->match->now->seed, sw_hash_word(squad->plan->key, stream));
}

static inline sw_vec sw_known_position(const sw_squad *squad, int32_t id) {
    return (sw_vec){squad->known->motion.x[id], squad->known->motion.y[id]};
}

/* On the squad's own ground, so it may be 0. */
static inline int32_t sw_known_cell(const sw_squad *squad, int32_t id) {
    return sw_ground_cell(&squad->ground, squad->known->cell[id]);
}

static inline sw_vec sw_known_velocity(const sw_squad *squad, int32_t id) {
    return (sw_vec){squad->known->motion.vx[id], squad->known->motion.vy[id]};
}
