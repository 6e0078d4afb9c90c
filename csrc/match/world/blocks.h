/* Work on blocks of memory that may be gigabytes long, and so must be open to an interrupt. */
#pragma once

#include "base/status.h"

#include <stdint.h>

/* The blocks do not overlap. Either may be NULL if `size` is 0. */
sw_status sw_block_copy(void *to, const void *from, size_t size, const sw_interrupt *interrupt);

/* Has the system map a block of zeros now, and not page by page in a loop that cannot stop. */
sw_status sw_block_map(void *zeros, size_t size, const sw_interrupt *interrupt);

/* Mixes a block into `hash`. The result depends on the platform's byte order. */
sw_status sw_block_hash(uint64_t *hash, const void *block, size_t size, const sw_interrupt *interrupt);
