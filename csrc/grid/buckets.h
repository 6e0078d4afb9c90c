/* A ring of buckets, each a last-in first-out list of cells.
 *
 * The lists are linked through one slot for each cell, so a cell can move in constant time and the queue
 * can never overflow. The caller keeps every bucket in use less than `size` ahead of the current one.
 *
 * Dial (1969), "Algorithm 360: shortest-path forest with topological ordering". */
#pragma once

#include "base/compiler.h"

#include <stdbool.h>

#define SW_MAX_BUCKETS 4096

/* Cell 0 is border, so it ends a list. A cell whose `previous` is 0 has left the queue. */
typedef struct sw_link {
    int32_t next, previous;
} sw_link;

typedef struct sw_buckets {
    sw_link *links;     /* by cell, after SW_MAX_BUCKETS list heads at negative indices */
    uint64_t *occupied; /* a bit for each bucket that may hold cells */
    uint32_t size;      /* a power of two from 64 to SW_MAX_BUCKETS */
} sw_buckets;

SW_INLINE int32_t sw_bucket_head(sw_buckets buckets, uint64_t bucket) {
    return (int32_t)(bucket & (buckets.size - 1)) - SW_MAX_BUCKETS;
}

SW_INLINE uint64_t *sw_bucket_word(sw_buckets buckets, uint64_t bucket) {
    return &buckets.occupied[(bucket & (buckets.size - 1)) / 64];
}

SW_INLINE void sw_buckets_push(sw_buckets buckets, uint64_t bucket, int32_t cell) {
    int32_t head = sw_bucket_head(buckets, bucket), first = buckets.links[head].next;
    buckets.links[cell].next = first;
    buckets.links[first].previous = cell;
    buckets.links[cell].previous = head;
    buckets.links[head].next = cell;
    *sw_bucket_word(buckets, bucket) |= (uint64_t)1 << bucket % 64;
}

/* Takes a cell out, if it was pushed during this query and has not left since. If not, the stores go to cell
 * 0: that is cheaper than a branch that cannot be predicted. */
SW_INLINE void sw_buckets_remove(sw_buckets buckets, int32_t cell, bool was_pushed) {
    int32_t mask = -(was_pushed & (buckets.links[cell].previous != 0));
    int32_t next = buckets.links[cell].next & mask, previous = buckets.links[cell].previous & mask;
    buckets.links[previous].next = next;
    buckets.links[next].previous = previous;
}

/* The newest cell of a bucket, or 0 if it is empty. */
SW_INLINE int32_t sw_buckets_pop(sw_buckets buckets, uint64_t bucket) {
    int32_t head = sw_bucket_head(buckets, bucket), cell = buckets.links[head].next;
    if (cell != 0) {
        int32_t next = buckets.links[cell].next;
        buckets.links[head].next = next;
        buckets.links[next].previous = head;
        buckets.links[cell].previous = 0;
    }
    return cell;
}

/* Moves on from an empty bucket to the next that may hold cells. False if there is none. */
SW_INLINE bool sw_buckets_advance(sw_buckets buckets, uint64_t *bucket) {
    uint64_t at = *bucket;
    *sw_bucket_word(buckets, at) &= ~((uint64_t)1 << at % 64);
    for (uint32_t words = 0; words <= buckets.size / 64; words++, at = (at | 63) + 1) {
        uint64_t ahead = *sw_bucket_word(buckets, at) >> at % 64;
        if (ahead != 0) {
            *bucket = at + (uint64_t)sw_trailing_zeros(ahead);
            return true;
        }
    }
    return false;
}

SW_INLINE void sw_buckets_empty(sw_buckets buckets) {
    for (uint64_t first = 0; first < buckets.size; first += 64) {
        uint64_t *word = sw_bucket_word(buckets, first);
        for (; *word != 0; *word &= *word - 1) {
            buckets.links[sw_bucket_head(buckets, first + (uint64_t)sw_trailing_zeros(*word))].next = 0;
        }
    }
}
