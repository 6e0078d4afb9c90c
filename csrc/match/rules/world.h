/* A user's rules, and the world that they are shown.
 *
 * They work on a draft: the arrays of a view, and a list of what else they have asked for. The match takes
 * that over only when their call has succeeded and the draft has been checked, so a call that fails changes
 * nothing. */
#pragma once

#include "grid/edit.h"
#include "match/control/controller.h"
#include "match/perception/view.h"
#include "match/world/arena.h"

/* Less health than this is none, since a replay could not tell it from 0. More than the most is cut off. */
#define SW_LEAST_HEALTH 1e-30
#define SW_MAX_HEALTH 1e9
#define SW_MAX_SPEED 240

/* In the arena. */
typedef struct sw_rules_state {
    sw_random random;
    uint32_t changed_layers; /* a bit for each, in this tick */
    bool has_drawn;
} sw_rules_state;

/* A hit, a kill or a revival, in the order in which they were asked for. */
typedef struct sw_deed {
    sw_event_kind kind;
    int32_t agent, attacker;
    double dealt;
} sw_deed;

typedef struct sw_list {
    void *items;
    size_t count, room;
} sw_list;

typedef struct sw_draft {
    sw_list deeds, changes; /* of sw_deed, and of sw_change */
    uint8_t *in_play;       /* by id: it was alive or has been revived, and has not been struck dead */
    uint8_t *shielded;      /* by id: it is invulnerable */
    double *points;         /* by team */
    double *layers;
    uint32_t opened_layers;
    bool ends;
    int32_t winner;
} sw_draft;

void sw_rules_lay_out(sw_match *match, sw_arena *from);

/* Calls the rules, if they are due, and takes over their draft. */
sw_status sw_apply_rules(sw_match *match, const sw_controller *controller);

/* Starts a draft. */
sw_status sw_world_fill(sw_view *view);

/* Mixes in all that only rules have. */
uint64_t sw_hash_rules(const sw_match *match, uint64_t hash);

/* NULL if there is none. */
const sw_zone *sw_zone_called(const sw_match *match, uint64_t name);

/* Who draws through this view; see recording.h. */
static inline int32_t sw_author_of(const sw_view *view) {
    return view->squad == NULL ? view->match->squad_count : sw_index_of(view->squad);
}

static inline bool *sw_has_drawn(const sw_view *view) {
    return view->squad == NULL ? &view->match->rules->has_drawn : &view->squad->state->has_drawn;
}
