/* The inside of sw_search, for the files of this folder.
 *
 * A grid whose cells all cost the same is searched on labels (astar.c, distance.c), and any other on
 * doubles (weighted.c, whole_field.c). Directions here are those of the query's frame: the map in the
 * workspace's orientation, or after a further half turn. Choosing the frame by the query is what keeps
 * tie-breaks from favouring a corner. */
#pragma once

#include "base/bits.h"
#include "grid/buckets.h"
#include "grid/search.h"

#include <string.h>

/* Expansions between two checks for an interrupt. */
#define SW_EXPANSIONS_PER_CHECK 16384

/* The first direction of a set, ready for use. That of the empty set stays on its cell and gains nothing. */
typedef struct sw_move {
    int32_t label_change; /* for a label whose direction bits are all set */
    int16_t step;
    uint8_t rest;   /* the other directions */
    uint8_t on_map; /* the direction itself, turned back */
} sw_move;

typedef struct sw_frame {
    uint8_t on_map[8];  /* by direction */
    uint8_t moves[256]; /* a set of the map's directions, as the frame's */
    int32_t step[8];
    sw_move first_move[256];
    /* By [diagonal][moves][code of the last step]: the directions worth trying next. */
    uint8_t successors[2][256][8];
} sw_frame;

/* A distance field's frontier. Band k holds the cells whose distance is from k up to k + 1 steps. */
typedef struct sw_bands {
    int32_t *cells[3]; /* the current band and the next two */
    int32_t count[2];  /* the third is empty until the current one is expanded */
    int32_t current;
} sw_bands;

typedef struct sw_weighted {
    uint16_t *marks;     /* by cell: query number, state and last step */
    double *heap_keys;   /* a binary heap that orders the current bucket */
    int32_t *heap_cells; /* a cell's place in it is kept in its link */
    int32_t heap_size;
    uint16_t query; /* in the position that it has in a mark */
    uint64_t bucket;
    double buckets_per_cost;
    double reached; /* no cell that is still open costs less */
    bool ordered;   /* whether a bucket needs the heap */
} sw_weighted;

struct sw_search {
    sw_labels labels; /* first, for sw_distance_at */
    const sw_grid *grid;
    const sw_frame *frame;
    int orientation;
    bool uniform, diagonal;
    int32_t goal;          /* of the route found, or 0 */
    const sw_search *rest; /* if not NULL, the route goes on from `goal` to where this began */
    int64_t expanded, next_check;
    const sw_interrupt *interrupt;
    bool interrupted;
    void *queue_memory; /* links or bands, since a query uses only one kind */
    sw_link *links;
    sw_bands bands;
    sw_weighted weighted;
    uint64_t occupied[SW_MAX_BUCKETS / 64];
    sw_frame frames[2];
};

/* Checks for an interrupt, if enough cells have been expanded since the last check. */
SW_INLINE bool sw_search_must_stop(sw_search *search, int64_t expanded) {
    if (SW_UNLIKELY(expanded >= search->next_check)) {
        search->interrupted = search->interrupted || sw_interrupted(search->interrupt);
        search->next_check = search->interrupted ? 0 : expanded + SW_EXPANSIONS_PER_CHECK;
        return search->interrupted;
    }
    return false;
}

/* Every legal step from a cell, in the frame. */
static inline unsigned sw_search_moves(const sw_search *search, int32_t cell) {
    return search->frame->moves[search->grid->moves[cell]] & (search->diagonal ? 0xff : 0x0f);
}

/* The two engines. Each is called after search.c has begun the query. The table may be NULL. */
double sw_uniform_astar(sw_search *search, const sw_jumps *jumps, int32_t start, int32_t goal);
int32_t sw_uniform_route(const sw_search *search, int32_t *cells, int32_t capacity);
void sw_uniform_distance_begin(sw_search *search, const int32_t *goals, int32_t count);
double sw_uniform_distance_grow(sw_search *search, int32_t cell, double limit);
void sw_uniform_distance_fill(sw_search *search, double *costs);

double sw_weighted_astar(sw_search *search, int32_t start, int32_t goal);
/* Returns the cell at which the two halves of the best route meet, or 0 if it gives up. */
int32_t sw_weighted_meet(sw_search *forward, sw_search *backward, const sw_landmarks *landmarks,
                         int32_t start, int32_t goal, double *cost);
int32_t sw_weighted_route(const sw_search *search, int32_t *cells, int32_t capacity);
void sw_weighted_distance_begin(sw_search *search, const int32_t *goals, int32_t count);
double sw_weighted_distance_grow(sw_search *search, int32_t cell, double limit);
void sw_weighted_distance_fill(sw_search *search, double *costs);
unsigned sw_weighted_distance_steps(const sw_search *search, int32_t cell);

/* The last step to a cell, or -1 where the query began. */
int sw_weighted_last_step(const sw_search *search, int32_t cell);
