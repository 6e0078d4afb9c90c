/* What a learning agent is shown: a row of floats from -1 to 1. docs/reference/environments.md gives each
 * entry. Observing changes nothing in a match, and a row depends on the match's present state alone. */
#pragma once

#include "match/world/state.h"

#define SW_MAX_OBSERVED_NEIGHBORS 64

typedef struct sw_observing {
    int32_t neighbors; /* mates, and as many enemies: from 0 to SW_MAX_OBSERVED_NEIGHBORS */
    bool traits;       /* whether a row ends with what kind the agent and each of those is */
    bool neutrals;     /* whether as many neutrals follow the enemies: just if the scenario has any */
    bool caches; /* whether to use distance_table.h, which pays only if the map is played again and again */
} sw_observing;

int32_t sw_observation_size(sw_observing options);

/* Writes a row for each of `ids`, all zeros for the dead. They are of squads whose strategies are not built
 * in, and it is quickest with them in order. The first call allocates, and settles `caches` for the match.
 * Unless `targets` is NULL, it takes for each enemy of each row its id if the agent can go for it, or
 * SW_NOBODY. */
sw_status sw_observe(sw_match *match, sw_observing options, const int32_t *ids, int32_t count, float *rows,
                     int64_t *targets, const sw_interrupt *interrupt);
