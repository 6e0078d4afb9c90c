/* What a user's strategy is shown: a table of arrays, filled from what its team knows. */
#pragma once

#include "match/world/state.h"

/* X(prefix, enumerator, name, NumPy's code for the type, dimensions). Whole numbers take 64 bits. */
/* clang-format off */
#define SW_CROWD_ARRAYS(X, prefix, crowd) \
    X(prefix, crowd##_IDS,        "ids",        'q', 1) \
    X(prefix, crowd##_POSITIONS,  "positions",  'd', 2) \
    X(prefix, crowd##_VELOCITIES, "velocities", 'd', 2) \
    X(prefix, crowd##_HEALTH,     "health",     'd', 1) \
    X(prefix, crowd##_SPEEDS,     "speeds",     'd', 1) \
    X(prefix, crowd##_SQUADS,     "squads",     'q', 1) \
    X(prefix, crowd##_READY,      "ready",      'd', 1) \
    X(prefix, crowd##_AGES,       "ages",       'd', 1) \
    X(prefix, crowd##_RADII,      "radii",      'd', 1) \
    X(prefix, crowd##_RANGES,     "ranges",     'd', 1) \
    X(prefix, crowd##_DAMAGE,     "damage",     'd', 1) \
    X(prefix, crowd##_FULL_HEALTH, "full_health", 'd', 1) \
    X(prefix, crowd##_MARKS,      "marks",      'd', 1)

#define SW_VIEW_ARRAYS(X) \
    SW_CROWD_ARRAYS(X, "", SW_OWN) \
    SW_CROWD_ARRAYS(X, "enemies.", SW_ENEMY) \
    SW_CROWD_ARRAYS(X, "allies.", SW_ALLY) \
    SW_CROWD_ARRAYS(X, "neutrals.", SW_NEUTRAL) \
    X("shots.", SW_SHOT_POSITIONS,  "positions",  'd', 2) \
    X("shots.", SW_SHOT_VELOCITIES, "velocities", 'd', 2) \
    X("",       SW_VIEW_GOALS,      "goals",      'd', 2) \
    X("",       SW_VIEW_STATE,      "state",      'd', 2)

/* What rules are shown instead. They may change the first four. */
#define SW_WORLD_ARRAYS(X) \
    X("world.",      SW_WORLD_POSITIONS,  "positions",  'd', 2) \
    X("world.",      SW_WORLD_HEALTH,     "health",     'd', 1) \
    X("world.",      SW_WORLD_SPEEDS,     "speeds",     'd', 1) \
    X("world.",      SW_WORLD_STATE,      "state",      'd', 2) \
    X("world.",      SW_WORLD_VELOCITIES, "velocities", 'd', 2) \
    X("world.",      SW_WORLD_RADII,      "radii",      'd', 1) \
    X("world.",      SW_WORLD_SQUADS,     "squads",     'q', 1) \
    X("world.",      SW_WORLD_ACTIONS,    "actions",    'd', 1) \
    X("world.hits.", SW_HIT_ATTACKERS,    "attackers",  'q', 1) \
    X("world.hits.", SW_HIT_VICTIMS,      "victims",    'q', 1) \
    X("world.hits.", SW_HIT_DAMAGE,       "damage",     'd', 1)

/* Only compiled code reads these here. A number is in `rows`. Whoever calls it sets those from the
 * parameters on. */
#define SW_COMPILED_ARRAYS(X) \
    X("",      SW_VIEW_TICK,        "tick",        'q', 0) \
    X("",      SW_VIEW_WINNER,      "winner",      'q', 0) \
    X("",      SW_VIEW_CALLER,      "_caller",     'q', 0) \
    X("",      SW_VIEW_LAYERS,      "_layers",     'd', 2) \
    X("",      SW_VIEW_PARAMETERS,  "_parameters", 'd', 1) \
    X("grid.", SW_GRID_PASSABLE,    "passable",    '?', 2) \
    X("grid.", SW_GRID_TRANSPARENT, "transparent", '?', 2) \
    X("grid.", SW_GRID_COST,        "cost",        'd', 2)
/* clang-format on */

#define X(prefix, enumerator, name, type, dimensions) enumerator,
enum {
    SW_VIEW_ARRAYS(X) SW_WORLD_ARRAYS(X) SW_COMPILED_ARRAYS(X) SW_ARRAY_COUNT,
    SW_FILLED_COUNT = SW_WORLD_POSITIONS
};
#undef X

/* Compiled strategies read this as three words. With fewer than two dimensions, there is one column. */
typedef struct sw_array {
    void *data;
    int64_t rows, columns;
} sw_array;

/* One call of a user's strategy, or of rules. */
struct sw_view {
    sw_array arrays[SW_ARRAY_COUNT]; /* first, since a compiled strategy has one pointer for both */
    double *block;                   /* behind the arrays that are filled */
    size_t capacity, used;
    int32_t *aims;          /* for each living agent, if has_aims. They are given with the directions. */
    double *actions;        /* the same, if has_actions */
    struct sw_forks *forks; /* NULL until the strategy makes one */

    sw_match *match;
    sw_squad *squad;               /* NULL for rules */
    struct sw_draft *draft;        /* and this is NULL for a strategy */
    sw_random random;              /* the squad's, which takes it back if the call succeeds */
    const sw_interrupt *interrupt; /* what requests ask */
    sw_status failure;             /* no fault of the strategy's: an interrupt, or a lack of memory */
    bool submitted, has_aims, has_actions;
};

/* The match's one view, turned to this squad. NULL for want of memory. */
sw_view *sw_view_of(sw_squad *squad);

/* The arrays last until the next call. It may allocate. */
sw_status sw_view_fill(sw_view *view);

/* SW_INVALID unless it has the shape of the view's state, which it replaces. */
sw_status sw_view_take_state(sw_view *view, sw_array state);

/* Stores the view's state with the squad. */
void sw_view_keep_state(const sw_view *view);
