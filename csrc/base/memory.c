#include "base/memory.h"

#include <stdint.h>
#include <stdlib.h>

static void *(*allocate_zeroed)(size_t, size_t) = calloc;
static void (*release_block)(void *) = free;

/* Aligned by hand: MSVC has no aligned_alloc, and calloc leaves untouched pages unmapped.
 * The byte before the result holds its distance from the start of the block. */
void *sw_allocate(size_t count, size_t size) {
    if (size != 0 && count > (SIZE_MAX / 2 - SW_ALIGNMENT) / size) {
        return NULL;
    }
    unsigned char *block = allocate_zeroed(count * size + SW_ALIGNMENT, 1);
    if (block == NULL) {
        return NULL;
    }
    size_t offset = SW_ALIGNMENT - (uintptr_t)block % SW_ALIGNMENT;
    block[offset - 1] = (unsigned char)offset;
    /* The padding would otherwise hide small overruns from AddressSanitizer. */
    SW_FORBID(block, offset);
    SW_FORBID(block + offset + count * size, SW_ALIGNMENT - offset);
    return block + offset;
}

void sw_free(void *memory) {
    if (memory != NULL) {
        unsigned char *aligned = memory;
        SW_ALLOW(aligned - 1, 1);
        release_block(aligned - aligned[-1]);
    }
}

void sw_set_allocator(void *(*allocate)(size_t count, size_t size), void (*release)(void *memory)) {
    allocate_zeroed = allocate;
    release_block = release;
}
