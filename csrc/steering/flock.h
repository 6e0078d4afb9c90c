/* A free flock: agents that follow the flocking rules in a rectangle, or among a grid's walls.
 *
 * Its state is the snapshot of its spatial index. Agents stay in sorted order from step to step, so a step
 * walks through memory almost in sequence however large the flock. A step moves every agent from the snapshot
 * to the staging arrays and then commits; one that is abandoned halfway changes nothing. */
#pragma once

#include "grid/grid.h"
#include "steering/flocking.h"

typedef struct sw_flock_settings {
    float width, height;
    bool wrap; /* otherwise agents bounce off the edges */
    sw_flocking_rules rules;
    float min_speed, max_speed;
    float noise;    /* each heading turns by an angle drawn evenly from ±noise / 2 */
    float max_turn; /* radians in a step; pi or more for no limit */
    uint64_t seed;
    const sw_grid *grid; /* NULL for none. It must outlive the flock, and have its size. */
} sw_flock_settings;

typedef struct sw_flock {
    sw_flock_settings settings;
    sw_neighbors *neighbors;
    uint64_t steps;                 /* taken so far */
    struct sw_flock_shares *shares; /* NULL until threads first share its steps */
} sw_flock;

/* (x, y) pairs by id, or one pair for everyone if `shared`. NULL for none. */
typedef struct sw_forces {
    const float *pairs;
    bool shared;
} sw_forces;

/* `positions` and `velocities` are (x, y) pairs by id, and are copied. `order` is NULL, or what
 * sw_flock_order gave: sums follow that order, so a flock needs it to carry on with the same bits.
 * SW_INVALID if an agent is off the grid's floor. */
sw_status sw_flock_init(sw_flock *flock, const sw_flock_settings *settings, int32_t count,
                        const float *positions, const float *velocities, const int32_t *order,
                        const sw_interrupt *interrupt);

/* Accepts a flock that is all zeros, or whose sw_flock_init failed. */
void sw_flock_release(sw_flock *flock);

/* Takes whole steps. An interrupt leaves the flock at the last one completed. */
sw_status sw_flock_step(sw_flock *flock, int64_t steps, sw_forces forces, const sw_interrupt *interrupt);

/* sw_flock_step on several threads, with the same bits. Plan the steps, and then call sw_flock_work on each
 * thread, with the same forces. Every such call returns once the steps are done, or an interrupt of any of
 * them has stopped the flock at a whole step. Until all have, nothing else may use the flock. */
sw_status sw_flock_plan(sw_flock *flock, int64_t steps, int32_t parts);
sw_status sw_flock_work(sw_flock *flock, sw_forces forces, const sw_interrupt *interrupt);

/* Write (x, y) pairs by id. */
void sw_flock_positions(const sw_flock *flock, float *pairs);
void sw_flock_velocities(const sw_flock *flock, float *pairs);

/* Writes the id in each slot. */
void sw_flock_order(const sw_flock *flock, int32_t *ids);
