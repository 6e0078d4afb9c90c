/* The solid bodies as a substep finds them. Every contact in it is worked out from this snapshot. */
#pragma once

#include "match/world/state.h"

typedef struct sw_body {
    uint64_t rank;     /* an order that does not depend on that of the squads */
    sw_vec way;        /* of length 1, or zero if it stands */
    float pace;        /* the length of its heading, or 0 if it stands */
    float stride;      /* the length of this step at full speed */
    float most_pushed; /* and the most that a push can make of it */
    float effort;      /* see sw_jam */
    bool slips;
    bool by_wall;
    bool is_post; /* it stands, and makes room for nobody: it cannot move, or does not steer */
} sw_body;

/* Fills match->bodies. */
void sw_take_bodies(sw_match *match);

/* Sets top_speed and max_step: of one squad, or of all from their agents' speeds. */
void sw_set_top_speed(sw_squad *squad, float speed);
void sw_take_speeds(sw_match *match);

/* The distance between centres below which an agent of the squad touches a body. Solid bodies stop short of
 * each other by up to a step, so they reach that much further. */
static inline float sw_contact_distance(const sw_squad *squad, const sw_unit *other) {
    float reach = squad->unit->solid && other->solid ? sw_max(squad->max_step, 0.1F) : 0;
    return squad->unit->radius + other->radius + reach;
}
