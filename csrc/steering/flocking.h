/* Reynolds's three rules, in one pass over a spatial index. */
#pragma once

#include "steering/neighbors.h"

typedef struct sw_flocking_rules {
    float radius; /* at most the radius that the index was made for */
    float separation_radius;
    float cohesion, separation, alignment;
    int32_t max_neighbors; /* 0 for no cap */
} sw_flocking_rules;

/* Writes steer_x[id] and steer_y[id] for every agent in the index. `salt` varies which neighbours a cap
 * keeps; give each step its own. */
sw_status sw_flocking_steer(sw_neighbors *neighbors, const sw_flocking_rules *rules, uint64_t salt,
                            float *steer_x, float *steer_y, const sw_interrupt *interrupt);
