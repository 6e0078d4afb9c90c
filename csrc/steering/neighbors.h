/* A spatial index over a crowd, rebuilt each step. Only sw_neighbors_create allocates. */
#pragma once

#include "base/status.h"

#include <stdint.h>

/* Arrays indexed by agent id. */
typedef struct sw_motion {
    float *x, *y, *vx, *vy;
} sw_motion;

typedef struct sw_neighbors sw_neighbors;

/* For up to `capacity` agents in [0, width] × [0, height], and tuned for queries of about `radius`.
 * Memory, and the time to build, grow with `capacity` and not with the world. */
sw_status sw_neighbors_create(int32_t capacity, float width, float height, float radius, bool wrap,
                              sw_neighbors **neighbors);
void sw_neighbors_destroy(sw_neighbors *neighbors);

/* Takes a snapshot of the `count` agents in `ids`. Nothing is kept from earlier builds. */
void sw_neighbors_build(sw_neighbors *neighbors, const sw_motion *motion, const int32_t *ids, int32_t count);

/* In a bounded world: writes the id and squared distance of every agent closer than `radius`, in an order
 * fixed by the snapshot, and returns their number. Both arrays have room for capacity + 8. */
int32_t sw_neighbors_within(const sw_neighbors *neighbors, float x, float y, float radius, int32_t *ids,
                            float *squared_distances);

/* In a bounded world: the nearest agent whose squared distance is below *squared_distance, which it
 * lowers, or -1. Start from INFINITY for no limit. The lowest id wins a tie. */
int32_t sw_neighbors_nearest(const sw_neighbors *neighbors, float x, float y, float *squared_distance);
