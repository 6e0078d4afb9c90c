/* Solid bodies. Each agent cuts its own step to the room that the others leave it, from the same snapshot, so
 * nothing depends on who moves first. */
#pragma once

#include "match/world/state.h"

#define SW_MAX_LIMITS 32

/* A step may go no further than `room`, which is never negative, along `normal`. */
typedef struct sw_limit {
    sw_vec normal;
    float room;
    bool is_enemy;
} sw_limit;

typedef struct sw_contacts {
    int32_t count;
    sw_limit limits[SW_MAX_LIMITS + 4]; /* with room for walls */
} sw_contacts;

float sw_max_step(const sw_grid *grid, const sw_unit *unit);

/* The gap between centres below which an agent of the squad touches a body. Solid bodies stop short of each
 * other by up to a step, so they reach that much further. */
static inline float sw_contact_distance(const sw_squad *squad, const sw_unit *other) {
    float reach = squad->unit->solid && other->solid ? sw_max(squad->max_step, 0.1F) : 0;
    return squad->unit->radius + other->radius + reach;
}

/* The step that a solid agent takes, for the one that it wants. `near` has the groups that may be in its way.
 */
sw_vec sw_fit_step(const sw_squad *squad, const sw_knowledge *near, int32_t id, sw_vec wanted,
                   sw_contacts *contacts);

/* Whether another step, such as walls have made of that one, still keeps clear of the enemies. */
bool sw_avoids_enemies(const sw_contacts *contacts, sw_vec step);
