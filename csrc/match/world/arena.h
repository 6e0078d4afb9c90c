/* Hands out pieces of a block, each followed by a gap in which a sanitizer sees an overrun. Without a block
 * it only adds up their sizes. */
#pragma once

#include "base/memory.h"

typedef struct sw_arena {
    unsigned char *block;
    size_t used;
} sw_arena;

static inline void *sw_take(sw_arena *from, size_t count, size_t size) {
    size_t start = from->used, end = start + count * size;
    from->used = (end / SW_ALIGNMENT + 1) * SW_ALIGNMENT;
    if (from->block == NULL) {
        return NULL;
    }
    SW_FORBID(from->block + end, from->used - end);
    return from->block + start;
}
