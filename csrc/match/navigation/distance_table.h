/* The way to the nearest of some goals, exactly as a distance field gives it.
 *
 * Goals that move would make the field grow again in most ticks. So for a few goals on a small map without
 * costs, the answer comes from the cached distances to each goal's cell. */
#pragma once

#include "match/perception/knowledge.h"

/* It serves the matches of one scenario, which must outlive it, and belongs to one thread at a time. */
typedef struct sw_compass sw_compass;

typedef struct sw_bearing {
    double cost;   /* INFINITY where there is no route */
    int direction; /* of the first step; -1 on a goal, and where there is no route */
} sw_bearing;

/* `match` gives the sizes, and is not kept. `caches` pays only if its map is played again and again, since
 * each row costs a whole field. */
sw_status sw_compass_create(const sw_match *match, bool caches, sw_compass **compass);
void sw_compass_destroy(sw_compass *compass);

/* Nothing is kept of `goals`. Readings ask `interrupt`, which must last as long as they are taken. */
void sw_compass_aim(sw_compass *compass, sw_places goals, const sw_interrupt *interrupt);

/* For the agent `id` on a passable cell. After SW_INTERRUPTED the compass must be aimed again. */
sw_status sw_compass_read(sw_compass *compass, int32_t id, int32_t cell, sw_bearing *bearing);
