/* A spatial index over a crowd, rebuilt each step. Only sw_neighbors_create allocates.
 *
 * The crowd's bounding box is cut into rows at least `radius` high, and each row into about as many bins as
 * it has agents, so the bins are fine wherever the crowd is. Agents are sorted by bin: those of one row
 * between two values of x lie in one run of slots. A small crowd is one bin, and is not sorted. */
#pragma once

#include "base/status.h"

#include <stdint.h>

/* Arrays indexed by agent id. */
typedef struct sw_motion {
    float *x, *y, *vx, *vy;
} sw_motion;

/* Arrays indexed by slot, with room for eight more than the capacity. */
typedef struct sw_crowd {
    float *x, *y, *vx, *vy;
    int32_t *ids;
} sw_crowd;

typedef struct sw_box {
    float left, top, right, bottom;
} sw_box;

/* The slots from `first` up to, but not including, `last`. */
typedef struct sw_slots {
    int32_t first, last;
} sw_slots;

/* Arrays indexed by row, with room for eight more. After the last row, first_bin is the number of bins. */
typedef struct sw_rows {
    int32_t *first_bin;
    float *last_column, *columns_per_unit;
} sw_rows;

/* The fields are for csrc/steering alone. */
typedef struct sw_neighbors {
    int32_t count;
    sw_crowd sorted; /* the snapshot */
    sw_crowd staged; /* what the next sort reads */
    float width, height, radius;
    bool wrap;
    sw_box bounds; /* holds every agent */
    int32_t row_count;
    float rows_per_unit, row_height;
    sw_rows rows;
    int32_t *first_slots;   /* of each bin, and then `count` */
    int32_t *bins;          /* of each staged agent, during a sort */
    int32_t *tallies;       /* four for each row, during a sort */
    float *pull_x, *pull_y; /* by slot; see sw_flocking_prepare */
} sw_neighbors;

/* For up to `capacity` agents in [0, width] × [0, height], and tuned for queries of about `radius`.
 * Memory, and the time to build, grow with `capacity` and not with the world. */
sw_status sw_neighbors_create(int32_t capacity, float width, float height, float radius, bool wrap,
                              sw_neighbors **neighbors);
void sw_neighbors_destroy(sw_neighbors *neighbors);

/* Takes a snapshot of the `count` agents in `ids`. Nothing is kept from earlier builds. */
void sw_neighbors_build(sw_neighbors *neighbors, const sw_motion *motion, const int32_t *ids, int32_t count);

/* The same, for the first `count` staged agents. Staging a snapshot and sorting it gives the same one.
 * An interrupt leaves no snapshot to search. */
sw_status sw_neighbors_sort(sw_neighbors *neighbors, int32_t count, const sw_interrupt *interrupt);

/* The same sort in shares, which threads may run at once. The staged agents are cut into patches, and the
 * rows into bands. It is quick if few patches reach into each band, as when they were sorted a step ago. */
typedef struct sw_patch {
    sw_slots slots;
    sw_box box;
} sw_patch;

sw_patch sw_neighbors_patch(const sw_neighbors *neighbors, sw_slots staged);

/* Begins with patches that hold, in order, as many agents as the last snapshot. Writes the first row of each
 * of `bands` bands of about equal size, and then the number of rows. Returns false, with nothing done, if the
 * crowd is too small to share. */
bool sw_neighbors_plan(sw_neighbors *neighbors, const sw_patch *patches, int32_t patch_count, int32_t bands,
                       int32_t *first_rows);

/* Sorts the rows from `first_row` up to `end_row`, and returns their slots. `scratch` has an entry for each
 * agent, and the bands may share it. */
sw_slots sw_neighbors_sort_band(const sw_neighbors *neighbors, const sw_patch *patches, int32_t patch_count,
                                int32_t first_row, int32_t end_row, int32_t *scratch);

static inline int32_t sw_neighbors_count(const sw_neighbors *neighbors) {
    return neighbors->count;
}

/* The agents of the snapshot, with those that are near each other together. */
static inline const int32_t *sw_neighbors_ids(const sw_neighbors *neighbors) {
    return neighbors->sorted.ids;
}

/* In a bounded world: writes the id and squared distance of every agent closer than `radius`, in an order
 * fixed by the snapshot, and returns their number. Both arrays have room for capacity + 8. */
int32_t sw_neighbors_within(const sw_neighbors *neighbors, float x, float y, float radius, int32_t *ids,
                            float *squared_distances);

typedef struct sw_neighbor {
    int32_t id;
    float x, y; /* its offset from the point */
} sw_neighbor;

/* The same but for `self`, with their offsets, in a time that does not grow with the density: it writes at
 * most `room`, and where there are very many it looks at an even sample, which `salt` picks. */
int32_t sw_neighbors_sample(const sw_neighbors *neighbors, float x, float y, float radius, int32_t self,
                            uint32_t salt, sw_neighbor *found, int32_t room);

/* A short cut for a crowd of one: whether a search would find nobody. */
static inline bool sw_neighbors_lone_and_far(const sw_neighbors *neighbors, float x, float y, float radius) {
    float dx = neighbors->sorted.x[0] - x, dy = neighbors->sorted.y[0] - y;
    return neighbors->count == 1 && dx * dx + dy * dy >= radius * radius;
}

/* sw_neighbors_nearest, without its short cut. */
int32_t sw_neighbors_search(const sw_neighbors *neighbors, float x, float y, float *squared_distance);

/* In a bounded world: the nearest agent whose squared distance is below *squared_distance, which it
 * lowers, or -1. Start from INFINITY for no limit. The lowest id wins a tie. */
static inline int32_t sw_neighbors_nearest(const sw_neighbors *neighbors, float x, float y,
                                           float *squared_distance) {
    if (neighbors->count != 1) {
        return sw_neighbors_search(neighbors, x, y, squared_distance);
    }
    float dx = neighbors->sorted.x[0] - x, dy = neighbors->sorted.y[0] - y;
    float squared = dx * dx + dy * dy;
    if (squared < *squared_distance) {
        *squared_distance = squared;
        return neighbors->sorted.ids[0];
    }
    return -1;
}
