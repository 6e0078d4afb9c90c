/* What a learning agent is shown: a row of floats from -1 to 1. docs/reference/environments.md gives each
 * entry. Observing changes nothing in a match, and a row depends on the match's present state alone. */
#pragma once

#include "match/world/state.h"

#define SW_MAX_OBSERVED_NEIGHBORS 64

/* The workspace for observing matches of one scenario, which must outlive it. It belongs to one thread at a
 * time. */
typedef struct sw_observer sw_observer;

/* A row holds `neighbors` mates and as many enemies, from 0 to SW_MAX_OBSERVED_NEIGHBORS. */
int32_t sw_observation_size(int32_t neighbors);

typedef struct sw_observing {
    int32_t neighbors;
    bool caches; /* see sw_compass_create; it changes no entry */
} sw_observing;

/* `match` gives the sizes, and is not kept. */
sw_status sw_observer_create(const sw_match *match, sw_observing options, sw_observer **observer);
void sw_observer_destroy(sw_observer *observer);

/* Writes a row for each of `ids`, all zeros for the dead. It is quickest with the ids in order. */
sw_status sw_observe(sw_observer *observer, const sw_match *match, const int32_t *ids, int32_t count,
                     float *rows, const sw_interrupt *interrupt);
