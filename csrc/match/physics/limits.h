/* The room that walls and other bodies leave an agent for one step, as half-planes. */
#pragma once

#include "base/vector.h"

#include <stdbool.h>
#include <stdint.h>

/* The most bodies that an agent minds in a step. */
#define SW_MAX_MEETINGS 96

/* A step may go no further than `room`, which is never negative, along `normal`. */
typedef struct sw_limit {
    sw_vec normal;
    float room;
    bool is_enemy;
} sw_limit;

typedef struct sw_limits {
    int32_t count;
    sw_limit all[SW_MAX_MEETINGS + 4]; /* with room for walls */
} sw_limits;

static inline void sw_add_limit(sw_limits *limits, sw_vec normal, float room, bool is_enemy) {
    limits->all[limits->count++] = (sw_limit){normal, sw_max(room, 0), is_enemy};
}

/* The step nearest to `wanted` that keeps to every limit. Each limit that it breaks moves it onto that line,
 * to the nearest place that the earlier ones allow. Standing keeps to them all, so there is such a place. */
static inline sw_vec sw_nearest_allowed(const sw_limits *limits, sw_vec wanted) {
    sw_vec step = wanted;
    for (const sw_limit *limit = limits->all; limit < limits->all + limits->count; limit++) {
        if (sw_dot(step, limit->normal) <= limit->room) {
            continue;
        }
        sw_vec foot = sw_scale(limit->normal, limit->room), along = {-limit->normal.y, limit->normal.x};
        float least = -1, most = 1;
        for (const sw_limit *earlier = limits->all; earlier < limit; earlier++) {
            float slope = sw_dot(along, earlier->normal);
            float room = earlier->room - sw_dot(foot, earlier->normal);
            most = slope > 1e-4F ? sw_min(most, room / slope) : most;
            least = slope < -1e-4F ? sw_max(least, room / slope) : least;
        }
        step = sw_add_scaled(foot, along, sw_max(sw_min(sw_dot(wanted, along), most), least));
    }
    return step;
}

/* Whether a step, such as walls have made of an allowed one, still keeps clear of the enemies. */
static inline bool sw_avoids_enemies(const sw_limits *limits, sw_vec step) {
    bool clear = true;
    for (const sw_limit *limit = limits->all; limit < limits->all + limits->count; limit++) {
        clear &= !limit->is_enemy || sw_dot(step, limit->normal) <= limit->room + 1e-4F;
    }
    return clear;
}
