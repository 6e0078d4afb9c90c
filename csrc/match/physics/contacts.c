/* Enemies share out the gap between them, so they never overlap, pass or push. Of two friends, the one behind
 * waits and the one in front goes on, so a queue builds up no pressure. What overlap remains pushes both
 * apart. Friends go through each other only beside a wall, where there may be no way round, and to end a
 * deadlock. */
#include "match/physics/contacts.h"

#include "match/world/terrain.h"

/* The most that an agent minds of one squad. Friends leave room for as many enemies. */
#define MAX_OF_A_SQUAD 32
/* Bodies with a smaller gap than this touch. */
#define TOUCHING 0.1F
/* The share of an overlap that one step removes. */
#define STIFFNESS 0.8F
/* How much the one that has right of way yields to an overlap, against 1. */
#define FIRMNESS 0.15F
/* The share of its step that the front of a queue presses on with. */
#define PRESSING 0.2F
/* The gap that friends leave between them at rest. */
#define ELBOW_ROOM 0.06F
/* Two meet head-on if their headings are at least this long, at a cosine below this. */
#define STROLLING 0.5F
#define OPPOSED (-0.5F)
/* In the open, nobody slips through one whose way is as alike as this cosine. */
#define ALIKE 0.3F
/* Two that both head into each other at this cosine go by mass and rank. */
#define MUTUAL 0.3F
/* An agent whose step is cut by half counts as held for so many steps. */
#define HELD_STEPS 20
/* It then swerves by up to this share of its step, which it nears at this rate. */
#define MOST_SWERVE 1.5F
#define SWERVE_RATE 0.1F
/* After this effort and two diameters, one step in SLIP_ODDS starts a slip of so many cells. Chance keeps a
 * whole jam from slipping at once. */
#define PATIENCE 3.0F
#define SLIP_ODDS 32
#define SLIP_CELLS 4.0F

/* Another body, as one agent meets it. */
typedef struct meeting {
    const sw_body *body;
    const sw_squad *squad;
    sw_vec normal; /* towards it */
    float gap;     /* between the two rims */
    enum { ENEMY, PASSING, AHEAD, BEHIND, RESTING } kind;
} meeting;

/* Two on one spot part along a line that their ranks pick. */
static sw_vec parting_line(uint64_t own, uint64_t other) {
    sw_random random = {sw_mix(own) + sw_mix(other)};
    sw_vec line;
    line.x = sw_random_unit(&random) - 0.5F;
    line.y = sw_random_unit(&random) - 0.5F;
    return sw_scale(sw_normalize(line), own < other ? 1 : -1);
}

/* Whether the two must get past each other, since neither could wait for the other. */
static inline bool must_pass(const sw_body *own, const sw_body *other) {
    if (own->pace == 0 || other->pace == 0) {
        return own->is_post | other->is_post | own->slips | other->slips;
    }
    float cosine = sw_dot(own->way, other->way);
    return ((own->slips | other->slips) & (own->by_wall | (cosine < ALIKE))) |
           ((sw_min(own->pace, other->pace) > STROLLING) & (cosine < OPPOSED));
}

/* Of two that move, the one that heads more directly into the other is behind. If both do, as at a door, mass
 * and rank break the arch that they would form. */
static inline bool is_behind(const sw_squad *squad, const sw_body *own, const meeting *met) {
    const sw_body *other = met->body;
    if (own->pace == 0 || other->pace == 0) {
        return own->pace == 0;
    }
    float into = sw_dot(own->way, met->normal), from = -sw_dot(other->way, met->normal);
    if (sw_min(into, from) < MUTUAL && into != from) {
        return into > from;
    }
    float mass = squad->unit->mass, other_mass = met->squad->unit->mass;
    return mass != other_mass ? mass < other_mass : own->rank > other->rank;
}

static inline void classify(const sw_squad *squad, const sw_body *own, meeting *met) {
    met->kind = met->squad->plan->team != squad->plan->team ? ENEMY
                : own->pace + met->body->pace == 0          ? RESTING
                : must_pass(own, met->body)                 ? PASSING
                : is_behind(squad, own, met)                ? AHEAD
                                                            : BEHIND;
}

/* The order of the limits decides the rounding, so it must not be that of the squads. */
static inline void sort_by_squad(meeting *meetings, int32_t count) {
    for (int32_t i = 1; i < count; i++) {
        for (int32_t k = i; k > 0 && meetings[k].squad->plan->key < meetings[k - 1].squad->plan->key; k--) {
            meeting moved = meetings[k];
            meetings[k] = meetings[k - 1];
            meetings[k - 1] = moved;
        }
    }
}

static int32_t find_meetings(const sw_squad *squad, const sw_knowledge *near, int32_t id, meeting *meetings) {
    const sw_match *match = squad->match;
    const sw_body *own = &match->bodies[id];
    sw_vec position = sw_position(match, id);
    int32_t count = 0;
    for (const sw_group *group = near->groups; group < near->end; group++) {
        const sw_squad *others = group->squad;
        float contact = squad->unit->radius + group->unit->radius;
        float reach = contact + squad->max_step + others->max_step;
        if (!group->unit->solid || sw_neighbors_lone_and_far(group->index, position.x, position.y, reach)) {
            continue;
        }
        sw_neighbor found[MAX_OF_A_SQUAD];
        int32_t left = SW_MAX_MEETINGS - count - (group->team == squad->plan->team ? MAX_OF_A_SQUAD : 0);
        left = left < 0 ? 0 : left < MAX_OF_A_SQUAD ? left : MAX_OF_A_SQUAD;
        uint32_t salt = (uint32_t)own->rank + (uint32_t)match->now->tick;
        int32_t found_count =
            sw_neighbors_sample(group->index, position.x, position.y, reach, id, salt, found, left);
        for (const sw_neighbor *one = found; one < found + found_count; one++) {
            if (sw_is_alive(match, one->id)) {
                meeting *met = &meetings[count++];
                sw_vec offset = {one->x, one->y};
                float distance = sw_length(offset);
                *met = (meeting){.body = &match->bodies[one->id], .squad = others, .gap = distance - contact};
                met->normal = distance > 1e-5F ? sw_scale(offset, 1 / distance)
                                               : parting_line(own->rank, met->body->rank);
            }
        }
    }
    return count;
}

/* Each gets a share of the gap by how fast it closes. Returns the push on the agent. */
static sw_vec meet_enemy(const sw_squad *squad, const sw_body *own, const meeting *met, sw_limits *limits) {
    const sw_body *other = met->body;
    float ours = squad->max_step * (sw_max(own->pace * sw_dot(own->way, met->normal), 0) + 0.01F);
    float theirs = met->squad->max_step * (sw_max(-other->pace * sw_dot(other->way, met->normal), 0) + 0.01F);
    float room = met->gap * ours / (ours + theirs);
    sw_add_limit(limits, met->normal, room, true);
    return sw_scale(met->normal, sw_min(room, 0));
}

/* `pressing` is the step that the agent may take into one that must yield to it. Returns the push on it. */
static inline sw_vec meet_friend(const sw_squad *squad, const sw_body *own, const meeting *met,
                                 float pressing, sw_limits *limits) {
    const sw_body *other = met->body;
    sw_vec away = sw_scale(met->normal, -1);
    float depth = -met->gap;
    /* The weights by which the two yield. */
    float ours = met->squad->unit->mass, theirs = met->squad->max_step == 0 ? 0 : squad->unit->mass;
    if (met->kind == PASSING) {
        if (own->slips || own->pace == 0) {
            return (sw_vec){0, 0};
        }
        /* They push only sideways. Beside a wall that may not be enough, so there they squeeze past. */
        sw_vec closing = sw_subtract(own->way, other->way);
        sw_vec side = sw_normalize((sw_vec){closing.y, -closing.x});
        away = sw_scale(side, sw_dot(side, met->normal) < -0.02F ? 1 : -1);
        theirs = other->pace > 0 ? theirs : 0;
        if (!own->by_wall && !other->by_wall && !other->slips) {
            sw_add_limit(limits, met->normal, met->gap / 2, false);
            depth += TOUCHING;
        } else {
            depth = sw_min(depth, TOUCHING / 2); /* more would keep one out of a corridor's mouth */
        }
    } else if (met->kind == RESTING) {
        depth += own->is_post || other->is_post ? 0 : ELBOW_ROOM;
    } else {
        bool yields = met->kind == AHEAD;
        ours *= yields ? 1 : FIRMNESS;
        theirs *= yields ? FIRMNESS : 1;
        float room = met->gap * (sw_dot(other->way, met->normal) < 0 ? 0.5F : 1);
        sw_add_limit(limits, met->normal, sw_max(room, yields ? 0 : pressing), false);
    }
    return sw_scale(away, STIFFNESS * sw_max(depth, 0) * ours / (ours + theirs));
}

static void add_walls(const sw_squad *squad, int32_t id, sw_limits *limits) {
    const sw_match *match = squad->match;
    sw_vec position = sw_to_ground(squad, sw_position(match, id));
    sw_vec offset = {position.x - (float)(int32_t)position.x - 0.5F,
                     position.y - (float)(int32_t)position.y - 0.5F};
    unsigned shut = ~squad->ground.grid->moves[match->agents.cell[id]] & 0x0fU;
    for (; shut != 0; shut &= shut - 1) {
        int direction = sw_trailing_zeros(shut);
        sw_vec normal = {SW_STEP_X[direction], SW_STEP_Y[direction]};
        sw_add_limit(limits, normal, sw_wall_play(squad) - sw_dot(offset, normal), false);
    }
}

/* What an agent makes of all those that it touches. */
typedef struct surroundings {
    bool crowded;  /* a friend touches it */
    bool waits;    /* for a friend in front */
    float leaning; /* above 0 if more friends are on the side of `across` */
    float effort;  /* the least of those in front, to whom an enemy counts as progress */
} surroundings;

static inline surroundings look_round(const sw_body *own, sw_vec across, const meeting *meetings,
                                      int32_t count) {
    /* Each favours a side, or a file in a straight line would never break up. */
    surroundings around = {
        .waits = own->pace == 0, .leaning = own->rank & 1 ? 0.2F : -0.2F, .effort = own->effort};
    for (const meeting *met = meetings; met < meetings + count; met++) {
        bool touches = met->gap < TOUCHING, is_friend = met->kind != ENEMY;
        bool in_front = touches & (sw_dot(own->way, met->normal) > 0.1F);
        around.crowded |= touches & is_friend;
        around.waits |= in_front & (met->kind == AHEAD);
        around.leaning += (touches & is_friend) ? sw_dot(across, met->normal) : 0;
        if (in_front & (!is_friend | (met->body->pace > STROLLING))) {
            around.effort = sw_min(around.effort, is_friend ? met->body->effort : 0);
        }
    }
    return around;
}

/* Friends may wait for each other in a ring, which no rule of right of way rules out. So a queue passes news
 * of progress backwards, and when none comes, someone slips through the others. */
static inline void watch_for_deadlock(const sw_squad *squad, int32_t id, float effort) {
    const sw_match *match = squad->match;
    const sw_body *own = &match->bodies[id];
    sw_jam *jam = &match->agents.jam[id];
    sw_vec position = sw_position(match, id), moved = sw_subtract(position, jam->anchor);
    float diameter = 2 * squad->unit->radius;
    float stride = own->pace > 0 ? own->stride : 0;
    jam->effort = effort + stride;
    /* In the open, one that turns back has passed its goal, where a crowd gathers. */
    bool slips_on = own->slips && (own->by_wall || sw_dot(own->way, sw_velocity(match, id)) >= 0);
    jam->slip = slips_on ? jam->slip - stride : 0;
    if (own->slips || sw_dot(moved, moved) > diameter * diameter) {
        jam->anchor = position;
        jam->effort = 0;
    } else if (jam->effort > PATIENCE + 2 * diameter && own->pace > STROLLING &&
               sw_mix(own->rank ^ sw_hash_word(match->now->tie_seed, match->now->tick)) % SLIP_ODDS == 0) {
        jam->slip = SLIP_CELLS + diameter;
    }
}

/* The usual case, decided without a branch: all are friends, and leave room for the step. */
static inline bool is_clear(const sw_squad *squad, const meeting *meetings, int32_t count, sw_vec wanted,
                            bool *crowded) {
    bool clear = true;
    for (const meeting *met = meetings; met < meetings + count; met++) {
        float closing = sw_max(sw_dot(wanted, met->normal), 0);
        float needed = sw_dot(met->body->way, met->normal) < 0 ? 2 * closing : closing;
        clear &= (met->squad->plan->team == squad->plan->team) &
                 (met->gap >= (met->body->pace == 0 ? sw_max(needed, ELBOW_ROOM) : needed));
        *crowded |= met->gap < TOUCHING;
    }
    return clear;
}

SW_NOINLINE static sw_vec negotiate(const sw_squad *squad, int32_t id, meeting *meetings, int32_t count,
                                    sw_vec wanted, sw_limits *limits) {
    const sw_match *match = squad->match;
    const sw_body *own = &match->bodies[id];
    sw_jam *jam = &match->agents.jam[id];
    sort_by_squad(meetings, count);
    for (meeting *met = meetings; met < meetings + count; met++) {
        classify(squad, own, met);
    }
    float length = sw_length(wanted);
    sw_vec across = {-own->way.y, own->way.x}, push = {0, 0};
    surroundings around = look_round(own, across, meetings, count);
    for (const meeting *met = meetings; met < meetings + count; met++) {
        push = sw_add(push, met->kind == ENEMY
                                ? meet_enemy(squad, own, met, limits)
                                : meet_friend(squad, own, met, around.waits ? 0 : PRESSING * length, limits));
    }
    add_walls(squad, id, limits);

    /* One that is held goes round the queue on its open side, so a crowd fills the width of a door. */
    float aside = jam->held > 0 && !own->slips ? -MOST_SWERVE * sw_max(sw_min(around.leaning, 1), -1) : 0;
    jam->swerve += SWERVE_RATE * (aside - jam->swerve);
    sw_vec step =
        sw_nearest_allowed(limits, sw_add(sw_add_scaled(wanted, across, jam->swerve * length), push));

    /* All in a heap mend the same overlaps at once, so they overshoot, and would shake. */
    step = sw_scale(step, sw_dot(step, sw_velocity(match, id)) < 0 ? 0.5F : 1);
    jam->crowded = around.crowded;
    jam->held =
        (int16_t)(sw_dot(step, wanted) < 0.5F * length * length ? HELD_STEPS : jam->held - (jam->held > 0));
    watch_for_deadlock(squad, id, around.effort);
    float squared = sw_dot(step, step), longest = push.x == 0 && push.y == 0 ? length : own->most_pushed;
    return squared > longest * longest ? sw_scale(step, longest / sqrtf(squared)) : step;
}

sw_vec sw_fit_step(const sw_squad *squad, const sw_knowledge *near, int32_t id, sw_vec wanted,
                   sw_limits *limits) {
    sw_jam *jam = &squad->match->agents.jam[id];
    meeting meetings[SW_MAX_MEETINGS];
    int32_t count = find_meetings(squad, near, id, meetings);
    bool crowded = false;
    limits->count = 0;
    if (count == 0) {
        *jam = (sw_jam){0};
        return wanted;
    }
    if (jam->held > 0 || jam->slip > 0 || !is_clear(squad, meetings, count, wanted, &crowded)) {
        return negotiate(squad, id, meetings, count, wanted, limits);
    }
    jam->crowded = crowded;
    jam->swerve = 0;
    watch_for_deadlock(squad, id, jam->effort);
    return wanted;
}
