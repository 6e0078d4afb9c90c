/* What a learning agent is shown: a row of floats from -1 to 1. docs/reference/environments.md gives each
 * entry. Observing changes nothing in a match, and a row depends on the match's present state alone. */
#pragma once

#include "match/world/state.h"

#define SW_MAX_OBSERVED_NEIGHBORS 64

/* A row holds `neighbors` mates and as many enemies, from 0 to SW_MAX_OBSERVED_NEIGHBORS. */
int32_t sw_observation_size(int32_t neighbors);

typedef struct sw_observing {
    int32_t neighbors;
    bool caches; /* whether to use distance_table.h, which pays only if the map is played again and again */
} sw_observing;

/* Writes a row for each of `ids`, all zeros for the dead. They are of squads whose strategies are not built
 * in, and it is quickest with them in order. The first call allocates, and settles `caches` for the match. */
sw_status sw_observe(sw_match *match, sw_observing options, const int32_t *ids, int32_t count, float *rows,
                     const sw_interrupt *interrupt);
