/* Enemies share out the gap between them, so they never overlap, pass or push. Of two friends, the one behind
 * waits and the one in front goes on, so a queue builds up no pressure. What overlap remains pushes both
 * apart.
 */
#include "match/physics/contacts.h"

#include "match/phases.h"
#include "match/world/terrain.h"
#include <stdlib.h>
#define K(name, value)                                                                                       \
    ({                                                                                                       \
        static float v = -99;                                                                                \
        if (v == -99)                                                                                        \
            v = getenv("K_" #name) ? atof(getenv("K_" #name)) : value;                                       \
        v;                                                                                                   \
    })

/* Cells a step, for a body that is slower by itself. */
#define PUSH_SPEED 0.1F
/* The share of an overlap that one step removes. */
#define STIFFNESS K(STIFF, 0.8F)
/* How much the one that has right of way yields to an overlap, against 1. */
#define FIRMNESS K(FIRM, 0.15F)
/* Headings shorter than these stand, and stroll. */
#define STANDING 0.05F
#define STROLLING 0.5F
/* The cosine below which two headings are opposed. */
#define OPPOSED K(OPP, -0.5F)
/* Two that both head into each other at this cosine go by rank. */
#define MUTUAL K(MUT, 0.3F)
/* The share of its step that an agent keeps as it pushes past a friend that stands. */
#define NUDGE K(NUDGE, 0.35F)
/* Friends this near count as touching. */
#define TOUCHING 0.1F

typedef struct body {
    const sw_squad *squad;
    uint64_t rank; /* an order that does not depend on that of the squads */
    sw_vec way;    /* of length 1, or zero if it stands */
    float pace;
} body;

/* Another body, as one agent meets it. */
typedef struct meeting {
    body other;
    sw_vec normal; /* towards it */
    float gap;     /* between the two rims */
} meeting;

float sw_max_step(const sw_grid *grid, const sw_unit *unit) {
    float stride = (float)fmin(unit->speed * SW_TICK_SECONDS / grid->min_cost, 1);
    return unit->speed == 0 ? 0 : sw_min(sw_max(stride, PUSH_SPEED), sw_longest_step(unit)) * 1.001F;
}

static inline body body_of(const sw_squad *squad, int32_t id) {
    const sw_match *match = squad->match;
    sw_vec heading = match->agents.heading[id];
    float pace = sw_length(heading);
    bool stands = pace < STANDING || sw_is_pausing(match, id) || squad->max_step == 0;
    return (body){squad, squad->plan->key + (uint64_t)(id - squad->first),
                  stands ? (sw_vec){0, 0} : sw_scale(heading, 1 / pace), stands ? 0 : pace};
}

/* Two on one spot part along a line that their ranks pick. */
static sw_vec parting_line(uint64_t own, uint64_t other) {
    sw_random random = {sw_mix(own) + sw_mix(other)};
    sw_vec line;
    line.x = sw_random_unit(&random) - 0.5F;
    line.y = sw_random_unit(&random) - 0.5F;
    return sw_scale(sw_normalize(line), own < other ? 1 : -1);
}

static inline void add_limit(sw_contacts *contacts, sw_vec normal, float room, bool is_enemy) {
    contacts->limits[contacts->count++] = (sw_limit){normal, sw_max(room, 0), is_enemy};
}

/* Each gets a share of the gap by how fast it closes. Returns the push on the agent. */
static sw_vec meet_enemy(const body *own, const meeting *met, sw_contacts *contacts) {
    const body *other = &met->other;
    float ours = own->squad->max_step * (sw_max(own->pace * sw_dot(own->way, met->normal), 0) + 0.01F);
    float theirs =
        other->squad->max_step * (sw_max(-other->pace * sw_dot(other->way, met->normal), 0) + 0.01F);
    float room = met->gap * ours / (ours + theirs);
    add_limit(contacts, met->normal, room, true);
    return sw_scale(met->normal, sw_min(room, 0));
}

/* One that cannot move, or stands without steering, makes room for nobody. */
static inline bool is_post(const body *one) {
    return one->pace == 0 && (one->squad->max_step == 0 || !one->squad->plan->control.steering);
}

/* Whether the two must get past each other, since neither could wait for the other. */
static inline bool must_pass(const body *own, const body *other) {
    if (own->pace == 0 || other->pace == 0) {
        return own->pace + other->pace > 0 && is_post(own->pace == 0 ? own : other);
    }
    return sw_min(own->pace, other->pace) > STROLLING && sw_dot(own->way, other->way) < OPPOSED;
}

/* Of two that move, the one that heads more directly into the other is behind. If both do, as at a door, mass
 * and rank break the arch that they would form. */
static inline bool gives_way(const body *own, const meeting *met) {
    const body *other = &met->other;
    float into = sw_dot(own->way, met->normal), from = -sw_dot(other->way, met->normal);
    if (sw_min(into, from) < MUTUAL && into != from) {
        return into > from;
    }
    float mass = own->squad->unit->mass, other_mass = other->squad->unit->mass;
    return mass != other_mass ? mass < other_mass : own->rank > other->rank;
}

/* Returns the push on the agent. */
static inline sw_vec meet_friend(const body *own, const meeting *met, float step, sw_contacts *contacts) {
    const body *other = &met->other;
    sw_vec away = sw_scale(met->normal, -1);
    float ours = other->squad->unit->mass, theirs = other->squad->max_step == 0 ? 0 : own->squad->unit->mass;
    float depth = -met->gap;
    if (must_pass(own, other)) {
        /* They push only sideways. Where walls stop that, they squeeze past. */
        sw_vec closing = sw_subtract(own->way, other->way),
               side = sw_normalize((sw_vec){closing.y, -closing.x});
        away = sw_scale(side, sw_dot(side, met->normal) < -0.02F ? 1 : -1);
        ours *= own->pace > 0 ? K(SIDE, 1) : 0;
        theirs *= other->pace > 0 ? 1 : 0;
    } else if (own->pace + other->pace > 0) {
        bool yields = other->pace > 0 && (own->pace == 0 || gives_way(own, met));
        ours *= yields ? 1 : FIRMNESS;
        theirs *= yields ? FIRMNESS : 1;
        float give = yields ? 0 : K(GIVE, 0.03F) * (own->squad->unit->radius + other->squad->unit->radius);
        bool nears = sw_dot(other->way, met->normal) < 0;
        add_limit(contacts, met->normal, sw_max((met->gap + give) * (nears ? K(HALF, 0.5F) : 1), yields ? 0 : step), false);
    } else if (!is_post(own) && !is_post(other)) {
        depth += K(SHELL, 0.06F);
    }
    return sw_scale(away, STIFFNESS * sw_max(depth, 0) * ours / (ours + theirs));
}

static void add_walls(const sw_squad *squad, int32_t id, sw_contacts *contacts) {
    const sw_match *match = squad->match;
    int32_t cell = match->agents.cell[id];
    sw_vec offset = sw_subtract(sw_position(match, id), sw_ground_centre(squad, cell));
    for (unsigned shut = ~squad->ground.grid->moves[cell] & 0x0fU; shut != 0; shut &= shut - 1) {
        int direction = sw_trailing_zeros(shut);
        sw_vec normal = {SW_STEP_X[direction], SW_STEP_Y[direction]};
        add_limit(contacts, normal, sw_wall_play(squad) - sw_dot(offset, normal), false);
    }
}

/* The step nearest to `wanted` that keeps to every limit. Each limit that it breaks moves it onto that line,
 * to the nearest place that the earlier ones allow. Standing keeps to them all, so there is such a place. */
static sw_vec nearest_allowed(const sw_contacts *contacts, sw_vec wanted) {
    sw_vec step = wanted;
    for (const sw_limit *limit = contacts->limits; limit < contacts->limits + contacts->count; limit++) {
        if (sw_dot(step, limit->normal) <= limit->room) {
            continue;
        }
        sw_vec foot = sw_scale(limit->normal, limit->room), along = {-limit->normal.y, limit->normal.x};
        float least = -1, most = 1;
        for (const sw_limit *earlier = contacts->limits; earlier < limit; earlier++) {
            float slope = sw_dot(along, earlier->normal),
                  room = earlier->room - sw_dot(foot, earlier->normal);
            most = slope > 1e-4F ? sw_min(most, room / slope) : most;
            least = slope < -1e-4F ? sw_max(least, room / slope) : least;
        }
        step = sw_add_scaled(foot, along, sw_max(sw_min(sw_dot(wanted, along), most), least));
    }
    return step;
}

/* The order of the limits decides the rounding, so it must not be that of the squads. */
static void sort_by_rank(meeting *meetings, int32_t count) {
    for (int32_t i = 1; i < count; i++) {
        for (int32_t k = i;
             k > 0 && meetings[k].other.squad->plan->key < meetings[k - 1].other.squad->plan->key; k--) {
            meeting held = meetings[k];
            meetings[k] = meetings[k - 1];
            meetings[k - 1] = held;
        }
    }
}

static int32_t find_meetings(const sw_squad *squad, const sw_knowledge *near, int32_t id, meeting *meetings) {
    const sw_match *match = squad->match;
    sw_vec position = sw_position(match, id);
    uint64_t rank = squad->plan->key + (uint64_t)(id - squad->first);
    int32_t count = 0;
    for (const sw_group *group = near->groups; group < near->end; group++) {
        if (!group->unit->solid) {
            continue;
        }
        const sw_squad *others = sw_squad_of(match, group->ids[0]);
        float contact = squad->unit->radius + group->unit->radius;
        sw_neighbor found[SW_MAX_LIMITS];
        int32_t left = SW_MAX_LIMITS - count;
        int32_t found_count = sw_neighbors_sample(
            group->index, position.x, position.y, contact + squad->max_step + others->max_step,
            (uint32_t)rank + (uint32_t)match->now->tick, found, group + 1 < near->end ? left / 2 : left);
        for (const sw_neighbor *one = found; one < found + found_count; one++) {
            if (one->id != id && sw_is_alive(match, one->id)) {
                meeting *met = &meetings[count++];
                sw_vec offset = {one->x, one->y};
                float distance = sw_length(offset);
                met->other = body_of(others, one->id);
                met->normal =
                    distance > 1e-5F ? sw_scale(offset, 1 / distance) : parting_line(rank, met->other.rank);
                met->gap = distance - contact;
            }
        }
    }
    sort_by_rank(meetings, count);
    return count;
}

sw_vec sw_fit_step(const sw_squad *squad, const sw_knowledge *near, int32_t id, sw_vec wanted,
                   sw_contacts *contacts) {
    const sw_agents *agents = &squad->match->agents;
    meeting meetings[SW_MAX_LIMITS];
    int32_t count = find_meetings(squad, near, id, meetings);
    contacts->count = 0;
    agents->crowded[id] = agents->held[id] = false;
    if (count == 0) {
        return wanted;
    }
    const body own = body_of(squad, id);
    float length = sw_length(wanted);
    sw_vec push = {0, 0};
    bool waits = own.pace == 0;
    for (const meeting *met = meetings; met < meetings + count; met++) {
        waits |= met->gap < K(WG, 0.05F) && met->other.pace > 0 && sw_dot(own.way, met->normal) > K(WC, 0.1F) && !must_pass(&own, &met->other) && gives_way(&own, met);
    }
    float creep = length * (waits ? K(LOW, 0) : K(CREEP, 0.35F));
    for (const meeting *met = meetings; met < meetings + count; met++) {
        bool is_friend = met->other.squad->plan->team == squad->plan->team;
        push = sw_add(push,
                      is_friend ? meet_friend(&own, met, creep, contacts) : meet_enemy(&own, met, contacts));
        agents->crowded[id] |= is_friend && met->gap < TOUCHING;
    }
    add_walls(squad, id, contacts);
    sw_vec step = nearest_allowed(contacts, sw_add(wanted, push));
    agents->held[id] = sw_dot(step, wanted) < K(HELD, 0.5F) * length * length;
    float squared = sw_dot(step, step), longest = push.x == 0 && push.y == 0 ? length : squad->max_step;
    return squared > longest * longest ? sw_scale(step, longest / sqrtf(squared)) : step;
}

bool sw_avoids_enemies(const sw_contacts *contacts, sw_vec step) {
    bool clear = true;
    for (const sw_limit *limit = contacts->limits; limit < contacts->limits + contacts->count; limit++) {
        clear &= !limit->is_enemy || sw_dot(step, limit->normal) <= limit->room + 1e-4F;
    }
    return clear;
}
