/* Compiler extensions, each with a fallback. */
#pragma once

#include <stdint.h>

#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>
#define SW_INLINE static __forceinline
#define SW_NOINLINE __declspec(noinline)
#define SW_UNLIKELY(condition) (condition)
#define SW_PREFETCH(address) ((void)(address))

static inline int sw_trailing_zeros(uint64_t nonzero) {
    unsigned long position;
    _BitScanForward64(&position, nonzero);
    return (int)position;
}

static inline int sw_leading_zeros(uint64_t nonzero) {
    unsigned long position;
    _BitScanReverse64(&position, nonzero);
    return 63 - (int)position;
}
#else
/* Unoptimised, clang gives every inlined copy its own stack slots, and the stencil's would overflow the
 * stack. */
#if defined(__clang__) && !defined(__OPTIMIZE__)
#define SW_INLINE static inline
#else
#define SW_INLINE static inline __attribute__((always_inline))
#endif
#define SW_NOINLINE __attribute__((noinline))
#define SW_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define SW_PREFETCH(address) __builtin_prefetch(address)

static inline int sw_trailing_zeros(uint64_t nonzero) {
    return __builtin_ctzll(nonzero);
}

static inline int sw_leading_zeros(uint64_t nonzero) {
    return __builtin_clzll(nonzero);
}
#endif
