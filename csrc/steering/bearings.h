/* From which sides a crowd stands around a point. */
#pragma once

#include "base/vector.h"
#include "steering/neighbors.h"

typedef struct sw_bearings {
    int32_t count;
    sw_vec sum; /* of the unit vectors from the point to each; one right on it adds nothing */
} sw_bearings;

/* In a bounded world: of the agents closer than `radius`, which is positive. */
sw_bearings sw_bearings_around(const sw_neighbors *neighbors, sw_vec point, float radius);

/* The AVX2 form, for sw_bearings_around alone. */
sw_bearings sw_bearings_around_avx2(const sw_neighbors *neighbors, sw_vec point, float radius);
