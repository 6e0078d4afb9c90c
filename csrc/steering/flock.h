/* A free flock: agents that follow the flocking rules in an open rectangle.
 *
 * Its state is the snapshot of its spatial index. Agents stay in sorted order from step to step, so a step
 * walks through memory almost in sequence however large the flock. A step moves every agent from the snapshot
 * to the staging arrays and then commits; one that is abandoned halfway changes nothing. */
#pragma once

#include "steering/flocking.h"

typedef struct sw_flock_settings {
    float width, height;
    bool wrap; /* otherwise agents bounce off the edges */
    sw_flocking_rules rules;
    float min_speed, max_speed;
} sw_flock_settings;

typedef struct sw_flock {
    sw_flock_settings settings;
    sw_neighbors *neighbors;
    uint64_t steps; /* taken so far */
} sw_flock;

/* (x, y) pairs by id, or one pair for everyone if `shared`. NULL for none. */
typedef struct sw_forces {
    const float *pairs;
    bool shared;
} sw_forces;

/* `positions` and `velocities` are (x, y) pairs by id, and are copied. `order` is NULL, or what
 * sw_flock_order gave: sums follow that order, so a flock needs it to carry on with the same bits. */
sw_status sw_flock_init(sw_flock *flock, const sw_flock_settings *settings, int32_t count,
                        const float *positions, const float *velocities, const int32_t *order,
                        const sw_interrupt *interrupt);

/* Accepts a flock that is all zeros, or whose sw_flock_init failed. */
void sw_flock_release(sw_flock *flock);

/* Takes whole steps. An interrupt leaves the flock at the last one completed. */
sw_status sw_flock_step(sw_flock *flock, int64_t steps, sw_forces forces, const sw_interrupt *interrupt);

/* One step in shares: move each `part` from 0 to parts - 1, in any order or at once, and then commit. */
sw_status sw_flock_move(const sw_flock *flock, int32_t part, int32_t parts, sw_forces forces,
                        const sw_interrupt *interrupt);
void sw_flock_commit(sw_flock *flock);

/* Write (x, y) pairs by id. */
void sw_flock_positions(const sw_flock *flock, float *pairs);
void sw_flock_velocities(const sw_flock *flock, float *pairs);

/* Writes the id in each slot. */
void sw_flock_order(const sw_flock *flock, int32_t *ids);
