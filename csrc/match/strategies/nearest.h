/* The few nearest of many agents. */
#pragma once

#include "match/world/state.h"

#define SW_NEAREST_ROOM 32

/* It starts as zeros, with a capacity. The nearest comes first, and of equals the one that was offered first.
 */
typedef struct sw_nearest {
    int32_t capacity, count;
    int32_t ids[SW_NEAREST_ROOM + 1], distances[SW_NEAREST_ROOM + 1];
} sw_nearest;

/* Offers an agent. Returns the one that is left out for it, which may be itself, or SW_NOBODY. */
static inline int32_t sw_keep_nearest(sw_nearest *nearest, int32_t id, int32_t distance) {
    int32_t slot = nearest->count;
    for (; slot > 0 && nearest->distances[slot - 1] > distance; slot--) {
        nearest->ids[slot] = nearest->ids[slot - 1];
        nearest->distances[slot] = nearest->distances[slot - 1];
    }
    nearest->ids[slot] = id;
    nearest->distances[slot] = distance;
    if (nearest->count == nearest->capacity) {
        return nearest->ids[nearest->count];
    }
    nearest->count++;
    return SW_NOBODY;
}
