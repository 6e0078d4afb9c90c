/* The core's only source of memory. */
#pragma once

#include <stddef.h>

#define SW_ALIGNMENT 64

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define SW_ADDRESS_SANITIZER
#endif
#endif

/* Tell AddressSanitizer which bytes of a block nothing may touch. */
#if defined(__SANITIZE_ADDRESS__) || defined(SW_ADDRESS_SANITIZER)
#include <sanitizer/asan_interface.h>
#define SW_FORBID(start, size) ASAN_POISON_MEMORY_REGION(start, size)
#define SW_ALLOW(start, size) ASAN_UNPOISON_MEMORY_REGION(start, size)
#define SW_MAY_TOUCH_FORBIDDEN __attribute__((no_sanitize_address))
#else
#define SW_FORBID(start, size) ((void)0)
#define SW_ALLOW(start, size) ((void)0)
#define SW_MAY_TOUCH_FORBIDDEN
#endif

/* Zeroed memory aligned to SW_ALIGNMENT, or NULL on failure or overflow. A count of 0 is allowed. */
void *sw_allocate(size_t count, size_t size);

/* Accepts NULL. */
void sw_free(void *memory);

/* Replaces calloc and free. Call it before any allocation. Both must be safe from any thread. */
void sw_set_allocator(void *(*allocate)(size_t count, size_t size), void (*release)(void *memory));
