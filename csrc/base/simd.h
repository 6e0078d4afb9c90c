/* Eight floats or eight integers at a time, so that a kernel is written once.
 *
 * A kernel lives in a header and marks its functions SW_SIMD_INLINE, or SW_SIMD_TARGET where they should not
 * be inlined. One file includes it as it is, and gets the portable form. Another, named *_avx2.c, defines
 * SW_SIMD_AVX2 before any include, and gets the AVX2 form wherever SW_HAS_AVX2_PATH is 1; call that one only
 * if sw_dispatch_avx2(). The two forms give the same bits, apart from the payload of a NaN.
 *
 * A mask is an sw_i8 whose lanes are all ones or all zeros. Both forms define:
 *
 *   sw_f8_load, sw_i8_load, sw_i8_store      on 32-byte boundaries
 *   sw_f8_load_unaligned, _store_unaligned   anywhere; also for sw_i8
 *   sw_f8_splat                              also for sw_i8
 *   sw_f8_add, _subtract, _multiply, _divide, _sqrt
 *   sw_f8_min(a, b), _max(a, b)              a < b ? a : b, and a > b ? a : b; sw_i8 has _max
 *   sw_f8_less, _less_equal, _equal          masks, false for NaN; sw_i8 has _less and _equal
 *   sw_f8_select(mask, a, b)                 mask ? a : b; also for sw_i8
 *   sw_f8_bits, sw_f8_from_bits              the same bits as the other type
 *   sw_f8_from_ints, sw_f8_truncate          the same value as the other type, which must be able to hold it
 *   sw_f8_sum                                ((0 + 4) + (2 + 6)) + ((1 + 5) + (3 + 7)), by lane
 *   sw_f8_min_lane, _max_lane                over the lanes, which must not be NaN
 *   sw_i8_add, _subtract                     these wrap around
 *   sw_i8_and, _or, _xor, _and_not(a, b)     the last is a & ~b
 *   sw_i8_shift_left, _shift_right           by 0 to 31 places, shifting in zeros
 *   sw_i8_mask_bits                          bit i is set if lane i of the mask is
 */
#pragma once

#include "base/compiler.h"
#include "base/dispatch.h"

#define SW_LANES 8

#if defined(SW_SIMD_AVX2) && SW_HAS_AVX2_PATH
#include "base/simd_avx2.h"
#else
#include "base/simd_portable.h"
#endif

SW_SIMD_INLINE sw_i8 sw_f8_greater(sw_f8 a, sw_f8 b) {
    return sw_f8_less(b, a);
}

SW_SIMD_INLINE sw_i8 sw_f8_greater_equal(sw_f8 a, sw_f8 b) {
    return sw_f8_less_equal(b, a);
}

/* mask ? a : 0 */
SW_SIMD_INLINE sw_f8 sw_f8_keep(sw_i8 mask, sw_f8 a) {
    return sw_f8_from_bits(sw_i8_and(mask, sw_f8_bits(a)));
}

/* mask ? 0 : a */
SW_SIMD_INLINE sw_f8 sw_f8_drop(sw_i8 mask, sw_f8 a) {
    return sw_f8_from_bits(sw_i8_and_not(sw_f8_bits(a), mask));
}

/* 0, 1, ... 7 */
SW_SIMD_INLINE sw_i8 sw_i8_lane_numbers(void) {
    static const int32_t numbers[SW_LANES] = {0, 1, 2, 3, 4, 5, 6, 7};
    return sw_i8_load_unaligned(numbers);
}

/* The mask of the first `count` lanes. Any count will do. */
SW_SIMD_INLINE sw_i8 sw_i8_first_lanes(int32_t count) {
    return sw_i8_less(sw_i8_lane_numbers(), sw_i8_splat(count));
}
