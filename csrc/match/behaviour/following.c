/* Leader following, formations, and the probe that gets followers round obstacles. */
#include "match/behaviour/messages.h"
#include "match/navigation/routes.h"
#include "match/perception/knowledge.h"
#include "match/phases.h"
#include "match/physics/bodies.h"
#include "match/world/terrain.h"
#include "steering/forces.h"

/* The share of the leader's heading that its facing takes on in a tick. Slow, so the ranks wheel smoothly. */
#define WHEELING 0.06F
/* Followers slow down within this many cells of where they belong. */
#define SLOWING_DISTANCE 1.0F
#define MAX_TOUCHING 12

/* The first leader is the first agent. After that the one nearest to the fallen leader takes over. */
static int32_t successor(const sw_match *match, const sw_squad *squad) {
    int32_t fallen = squad->state->leader, best = SW_NOBODY;
    SW_EACH_LIVING(squad, i, id) {
        if (best == SW_NOBODY ||
            (fallen != SW_NOBODY && sw_gap(match, id, fallen) < sw_gap(match, best, fallen))) {
            best = id;
        }
    }
    return best;
}

void sw_regroup(sw_match *match, sw_squad *squad) {
    sw_squad_state *state = squad->state;
    if (!sw_is_alive(match, state->leader)) {
        state->leader = successor(match, squad);
        if (state->leader != SW_NOBODY) {
            sw_drop_route(match, state->leader);
        }
    }
    for (int32_t i = 0, taken = 0; squad->unit->formation > 0 && i < squad->plan->count; i++) {
        int32_t id = squad->ranking[i];
        if (id != state->leader && sw_is_alive(match, id)) {
            sw_vec place = sw_formation_place(squad->unit->formation_shape, taken++, state->alive - 1);
            match->agents.place[id] = sw_scale(place, squad->unit->formation_spacing);
        }
    }
}

/* The point at `place` from the leader; or the leader's own, if terrain cuts that off. */
static sw_vec place_behind_leader(const sw_match *match, const sw_squad *squad, sw_vec place) {
    sw_vec leader = sw_position(match, squad->state->leader), facing = sw_normalize(squad->state->facing);
    sw_vec point =
        sw_add_scaled(sw_add_scaled(leader, facing, -place.y), (sw_vec){-facing.y, facing.x}, place.x);
    if (sw_body_can_walk(squad, leader, point)) {
        return point;
    }
    /* In a corridor the formation narrows to single file. */
    point = sw_add_scaled(leader, facing, -place.y);
    return place.x != 0 && sw_body_can_walk(squad, leader, point) ? point : leader;
}

/* A solid follower could not get through the ranks to its place. So it trades places with a mate that it
 * touches, if that is shorter for the two together. */
static void trade_places(sw_match *match, const sw_squad *squad, int32_t id) {
    sw_vec *places = match->agents.place, position = sw_position(match, id), facing = squad->state->facing;
    sw_neighbor found[MAX_TOUCHING];
    int32_t count = sw_neighbors_sample(squad->index, position.x, position.y,
                                        sw_contact_distance(squad, squad->unit), id, 0, found, MAX_TOUCHING);
    for (const sw_neighbor *mate = found; mate < found + count; mate++) {
        sw_vec offset = {mate->x, mate->y}, own = places[id];
        sw_vec in_ranks = {sw_dot(offset, (sw_vec){-facing.y, facing.x}), -sw_dot(offset, facing)};
        if (mate->id != squad->state->leader && sw_dot(sw_subtract(places[mate->id], own), in_ranks) < 0) {
            places[id] = places[mate->id];
            places[mate->id] = own;
        }
    }
}

/* Out of a circle that lies just ahead of the leader, most strongly at its centre. */
static sw_vec clear_the_way(const sw_match *match, const sw_squad *squad, sw_vec position) {
    float radius = squad->unit->follow_distance;
    sw_vec centre = sw_add_scaled(sw_position(match, squad->state->leader), squad->state->facing, radius / 2);
    sw_vec away = sw_subtract(position, centre);
    if (sw_dot(away, away) >= radius * radius) {
        return (sw_vec){0, 0};
    }
    return sw_scale(sw_normalize(away), squad->unit->clearance * (1 - sw_length(away) / radius));
}

static bool probe_is_blocked(const sw_squad *squad, sw_vec position, sw_vec aim) {
    const sw_unit *unit = squad->unit;
    sw_vec offset = sw_subtract(aim, position);
    float length = sw_length(offset);
    sw_vec ahead =
        length > unit->probe_distance ? sw_add_scaled(position, offset, unit->probe_distance / length) : aim;
    return unit->probe_distance > 0 && !sw_can_cross(squad, position, ahead);
}

static void start_detour(sw_match *match, sw_squad *squad, int32_t id) {
    int32_t duration = squad->unit->probe_duration;
    match->agents.detouring[id] = SW_DETOURING;
    sw_send_message(match, (sw_message){.sender = id, .receiver = id, .kind = SW_RESUME}, duration);
    sw_plan_route(match, squad, id, match->agents.cell[squad->state->leader], duration);
}

static void follow(sw_match *match, sw_squad *squad, int32_t id, sw_vec behind) {
    sw_agents *agents = &match->agents;
    const sw_unit *unit = squad->unit;
    int32_t leader = squad->state->leader;
    sw_vec position = sw_position(match, id);
    if (unit->formation > 0 && agents->jam[id].crowded) {
        trade_places(match, squad, id);
    }
    sw_vec place = unit->formation > 0 ? place_behind_leader(match, squad, agents->place[id]) : behind;
    bool has_order = agents->order[id].x != 0 || agents->order[id].y != 0;

    /* Back from a detour, a follower that still has no straight way would only walk into the same trap. */
    bool blocked = agents->detouring[id] == SW_BACK_FROM_DETOUR ? !sw_can_cross(squad, position, place)
                                                                : probe_is_blocked(squad, position, place);
    if (agents->detouring[id] != SW_DETOURING) {
        agents->detouring[id] = SW_STEERING;
        if (blocked && !has_order) {
            start_detour(match, squad, id);
        }
    }
    /* One whose order gives it a way of its own needs no detour. */
    if (blocked && has_order) {
        return;
    }
    if (!has_order && agents->detouring[id] == SW_DETOURING) {
        agents->intent[id] = sw_follow_route(match, squad, id);
        if (sw_has_route(match, id)) {
            return;
        }
    }

    sw_vec pace = sw_scale(sw_velocity(match, leader), 1 / sw_max(unit->speed, 1e-3F));
    sw_vec force = sw_add_scaled(clear_the_way(match, squad, position),
                                 sw_arrive(position, behind, SLOWING_DISTANCE), unit->follow);
    if (unit->formation > 0) {
        /* Matching the leader's pace is what lets a follower sit on its place, and not trail it. */
        force = sw_add_scaled(force, pace, sw_min(unit->formation, 1));
        force = sw_add_scaled(force, sw_arrive(position, place, SLOWING_DISTANCE), unit->formation);
    }
    agents->steer_x[id] += force.x;
    agents->steer_y[id] += force.y;
}

/* A squad with tactics and no formation stops marching once an enemy is within its leader's `sight`. It then
 * goes at full speed, with everyone level, or a gunner could shoot each leader in turn before any arrived. */
static bool is_marching(const sw_match *match, const sw_squad *squad) {
    return !squad->plan->control.tactics || squad->unit->formation > 0 ||
           !sw_has_enemy_within(squad, sw_position(match, squad->state->leader), squad->unit->sight);
}

static void pull_followers(sw_match *match, sw_squad *squad, bool marching) {
    sw_agents *agents = &match->agents;
    int32_t leader = squad->state->leader;
    if (squad->unit->follow == 0 && squad->unit->formation == 0) {
        SW_EACH_LIVING(squad, i, id) {
            sw_vec force = clear_the_way(match, squad, sw_position(match, id));
            agents->steer_x[id] += force.x;
            agents->steer_y[id] += force.y;
        }
        return;
    }
    sw_vec behind =
        place_behind_leader(match, squad, (sw_vec){0, marching ? squad->unit->follow_distance : 0});
    SW_EACH_LIVING(squad, i, id) {
        if (id != leader && !agents->engaged[id] && !agents->jumping[id]) {
            follow(match, squad, id, behind);
        }
    }
}

float sw_follow_leader(sw_match *match, sw_squad *squad) {
    sw_agents *agents = &match->agents;
    sw_squad_state *state = squad->state;
    int32_t leader = state->leader;
    sw_vec heading = sw_normalize(sw_velocity(match, leader));
    if ((heading.x != 0 || heading.y != 0) && match->substep.first) {
        state->facing = sw_add_scaled(state->facing, sw_subtract(heading, state->facing), WHEELING);
    }
    bool marching = is_marching(match, squad);
    if (!sw_leader_has_arrived(squad)) {
        pull_followers(match, squad, marching);
    }
    /* The flock follows the leader, and not the reverse. */
    agents->steer_x[leader] = agents->steer_y[leader] = 0;
    return marching && state->alive > 1 && !agents->engaged[leader] ? squad->unit->leader_pace : 1;
}
