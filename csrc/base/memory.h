/* The core's only source of memory. */
#pragma once

#include <stddef.h>

#define SW_ALIGNMENT 64

/* Zeroed memory aligned to SW_ALIGNMENT, or NULL on failure or overflow. A count of 0 is allowed. */
void *sw_allocate(size_t count, size_t size);

/* Accepts NULL. */
void sw_free(void *memory);

/* Replaces calloc and free. Call it before any allocation. Both must be safe from any thread. */
void sw_set_allocator(void *(*allocate)(size_t count, size_t size), void (*release)(void *memory));
