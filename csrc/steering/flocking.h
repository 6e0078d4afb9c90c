/* Reynolds's three rules, in one pass over a spatial index.
 *
 * For an agent with k neighbours closer than `radius`, at offsets d and with velocities v:
 *
 *     steer = cohesion · Σd / k + alignment · Σv / k − separation · Σ d / max(|d|², 0.0001)
 *
 * The last sum is over those that are also closer than `separation_radius`. In it, two agents on one point
 * count as 0.01 apart, in a direction fixed by their ids. A cap keeps a uniform random choice of neighbours.
 *
 * With `by_zones`, cohesion and alignment each have a radius, and an agent may be blind behind. The other two
 * models give a heading of length 1, or 0 to carry on, in place of the steering.
 *
 * Vicsek et al. (1995), "Novel type of phase transition in a system of self-driven particles".
 * Couzin et al. (2002), "Collective memory and spatial sorting in animal groups".
 * Reynolds (1987), "Flocks, herds and schools: a distributed behavioral model". */
#pragma once

#include "steering/neighbors.h"

typedef enum sw_flock_model { SW_REYNOLDS, SW_VICSEK, SW_COUZIN } sw_flock_model;

typedef struct sw_flocking_rules {
    float radius; /* at most the radius that the index was made for */
    float separation_radius;
    float cohesion, separation, alignment;
    int32_t max_neighbors; /* 0 for no cap */
    bool by_zones;         /* whether the rest applies, and the cap does not */
    sw_flock_model model;
    float alignment_radius, cohesion_radius; /* at most `radius` */
    float view_cosine;                       /* of half the field of view */
} sw_flocking_rules;

/* Writes steer_x[id] and steer_y[id] for every agent in the index. `salt` varies which neighbours a cap
 * keeps; give each step its own. */
sw_status sw_flocking_steer(sw_neighbors *neighbors, const sw_flocking_rules *rules, uint64_t salt,
                            float *steer_x, float *steer_y, const sw_interrupt *interrupt);

/* The same work in shares, which threads may run at once. Prepare each new snapshot first. That stores each
 * agent's pull, cohesion · position + alignment · velocity, so that two rules take one sum. The price is an
 * error of about `cohesion` times the rounding of a position. */
void sw_flocking_prepare(const sw_neighbors *neighbors, const sw_flocking_rules *rules, sw_slots slots);

typedef struct sw_flocking_job {
    const sw_neighbors *neighbors;
    const sw_flocking_rules *rules;
    uint64_t salt;
    int32_t first, last; /* slots, each from sw_flocking_boundary */
    bool by_slot;        /* index the results by slot, not by id */
    float *steer_x, *steer_y;
} sw_flocking_job;

sw_status sw_flocking_run(const sw_flocking_job *job, const sw_interrupt *interrupt);

/* The nearest place, at or before `slot`, where the work can be cut without changing a bit of the results.
 * 0 and the number of agents are such places. */
int32_t sw_flocking_boundary(const sw_neighbors *neighbors, int32_t slot);

/* A point of the unit disc, fixed by `key` and uniform over keys. Never the centre. */
void sw_flocking_point_in_disc(uint64_t key, float *x, float *y);

/* The AVX2 form of sw_flocking_run, for it alone to call. */
sw_status sw_flocking_run_avx2(const sw_flocking_job *job, const sw_interrupt *interrupt);
