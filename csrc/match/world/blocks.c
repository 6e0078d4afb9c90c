#include "match/world/blocks.h"

#include "base/memory.h"
#include "base/random.h"

#include <string.h>

#define PAGE_BYTES 4096
#define SLICE_BYTES ((size_t)1 << 20)

sw_status sw_block_copy(void *to, const void *from, size_t size, const sw_interrupt *interrupt) {
    for (size_t done = 0; done < size; done += SLICE_BYTES) {
        SW_TRY(sw_poll(done > 0, interrupt));
        size_t slice = size - done < SLICE_BYTES ? size - done : SLICE_BYTES;
        memcpy((unsigned char *)to + done, (const unsigned char *)from + done, slice);
    }
    return SW_OK;
}

/* A page may begin in the gap between two arrays. */
SW_MAY_TOUCH_FORBIDDEN sw_status sw_block_map(void *zeros, size_t size, const sw_interrupt *interrupt) {
    for (size_t done = 0; done < size; done += PAGE_BYTES) {
        SW_TRY(sw_poll(done > 0 && done % SLICE_BYTES == 0, interrupt));
        ((volatile unsigned char *)zeros)[done] = 0;
    }
    return SW_OK;
}

sw_status sw_block_hash(uint64_t *hash, const void *block, size_t size, const sw_interrupt *interrupt) {
    const unsigned char *bytes = block;
    uint64_t mixed = *hash;
    size_t done = 0;
    for (uint64_t word; size - done >= sizeof word; done += sizeof word) {
        SW_TRY(sw_poll(done > 0 && done % SLICE_BYTES == 0, interrupt));
        memcpy(&word, bytes + done, sizeof word);
        mixed = sw_mix(mixed) + word;
    }
    *hash = sw_hash_bytes(mixed, bytes + done, size - done);
    return SW_OK;
}
