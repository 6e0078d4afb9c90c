/* The portable form of base/simd.h, which describes it. Include that header instead. */
#pragma once

#include "base/compiler.h"

#include <math.h>
#include <string.h>

#define SW_SIMD_TARGET
#define SW_SIMD_INLINE SW_INLINE

/* Eight lanes are held in parts: two vectors of four where the compiler has them, since every 64-bit CPU
 * does, and otherwise eight numbers. The same operators apply to both, but a true vector comparison is -1. */
#if defined(__GNUC__) && !defined(SW_SIMD_SCALAR)
#define SW_PARTS 2
#define SW_PART_TYPE __attribute__((vector_size(16)))
#define SW_PART_MASK(comparison) (comparison)
#else
#define SW_PARTS 8
#define SW_PART_TYPE
#define SW_PART_MASK(comparison) (-(comparison))
#endif

/* Compilers miss three instructions that every x86-64 CPU has, so those are asked for by name. */
#if SW_PARTS == 2 && defined(__SSE2__)
#define SW_PARTS_ARE_SSE 1
#include <xmmintrin.h>
#else
#define SW_PARTS_ARE_SSE 0
#endif

typedef float sw_float_part SW_PART_TYPE;
typedef int32_t sw_int_part SW_PART_TYPE;
typedef uint32_t sw_unsigned_part SW_PART_TYPE;

typedef union sw_f8 {
    sw_float_part part[SW_PARTS];
    sw_int_part bits[SW_PARTS];
    float lane[SW_LANES];
} sw_f8;

typedef union sw_i8 {
    sw_int_part part[SW_PARTS];
    sw_unsigned_part bits[SW_PARTS];
    int32_t lane[SW_LANES];
} sw_i8;

/* Returns a `type` with each `member[index]` set to `value`, an expression in the caller's `index`. */
#define SW_RETURN_EACH(type, member, index, value)                                                           \
    type result;                                                                                             \
    for (size_t index = 0; (index) < sizeof result / sizeof result.member[0]; (index)++) {                   \
        result.member[index] = (value);                                                                      \
    }                                                                                                        \
    return result

SW_SIMD_INLINE sw_f8 sw_f8_load_unaligned(const float *from) {
    sw_f8 result;
    for (size_t i = 0; i < SW_PARTS; i++) {
        memcpy(&result.part[i], from + i * (SW_LANES / SW_PARTS), sizeof result.part[i]);
    }
    return result;
}

SW_SIMD_INLINE sw_f8 sw_f8_load(const float *from) {
    return sw_f8_load_unaligned(from);
}

SW_SIMD_INLINE void sw_f8_store_unaligned(float *to, sw_f8 a) {
    for (size_t i = 0; i < SW_PARTS; i++) {
        memcpy(to + i * (SW_LANES / SW_PARTS), &a.part[i], sizeof a.part[i]);
    }
}

SW_SIMD_INLINE sw_f8 sw_f8_splat(float value) {
    SW_RETURN_EACH(sw_f8, part, i, value - (sw_float_part){0}); /* adding would lose the sign of -0 */
}

SW_SIMD_INLINE sw_i8 sw_i8_load_unaligned(const int32_t *from) {
    sw_i8 result;
    for (size_t i = 0; i < SW_PARTS; i++) {
        memcpy(&result.part[i], from + i * (SW_LANES / SW_PARTS), sizeof result.part[i]);
    }
    return result;
}

SW_SIMD_INLINE sw_i8 sw_i8_load(const int32_t *from) {
    return sw_i8_load_unaligned(from);
}

SW_SIMD_INLINE void sw_i8_store_unaligned(int32_t *to, sw_i8 a) {
    for (size_t i = 0; i < SW_PARTS; i++) {
        memcpy(to + i * (SW_LANES / SW_PARTS), &a.part[i], sizeof a.part[i]);
    }
}

SW_SIMD_INLINE void sw_i8_store(int32_t *to, sw_i8 a) {
    sw_i8_store_unaligned(to, a);
}

SW_SIMD_INLINE sw_i8 sw_i8_splat(int32_t value) {
    SW_RETURN_EACH(sw_i8, part, i, value - (sw_int_part){0});
}

SW_SIMD_INLINE sw_i8 sw_f8_bits(sw_f8 a) {
    SW_RETURN_EACH(sw_i8, part, i, a.bits[i]);
}

SW_SIMD_INLINE sw_f8 sw_f8_from_bits(sw_i8 a) {
    SW_RETURN_EACH(sw_f8, bits, i, a.part[i]);
}

SW_SIMD_INLINE sw_f8 sw_f8_from_ints(sw_i8 a) {
    SW_RETURN_EACH(sw_f8, lane, i, (float)a.lane[i]);
}

SW_SIMD_INLINE sw_i8 sw_f8_truncate(sw_f8 a) {
    SW_RETURN_EACH(sw_i8, lane, i, (int32_t)a.lane[i]);
}

SW_SIMD_INLINE sw_i8 sw_i8_add(sw_i8 a, sw_i8 b) {
    SW_RETURN_EACH(sw_i8, bits, i, a.bits[i] + b.bits[i]);
}

SW_SIMD_INLINE sw_i8 sw_i8_subtract(sw_i8 a, sw_i8 b) {
    SW_RETURN_EACH(sw_i8, bits, i, a.bits[i] - b.bits[i]);
}

SW_SIMD_INLINE sw_i8 sw_i8_and(sw_i8 a, sw_i8 b) {
    SW_RETURN_EACH(sw_i8, bits, i, a.bits[i] & b.bits[i]);
}

SW_SIMD_INLINE sw_i8 sw_i8_or(sw_i8 a, sw_i8 b) {
    SW_RETURN_EACH(sw_i8, bits, i, a.bits[i] | b.bits[i]);
}

SW_SIMD_INLINE sw_i8 sw_i8_xor(sw_i8 a, sw_i8 b) {
    SW_RETURN_EACH(sw_i8, bits, i, a.bits[i] ^ b.bits[i]);
}

SW_SIMD_INLINE sw_i8 sw_i8_and_not(sw_i8 a, sw_i8 b) {
    SW_RETURN_EACH(sw_i8, bits, i, a.bits[i] & ~b.bits[i]);
}

SW_SIMD_INLINE sw_i8 sw_i8_shift_left(sw_i8 a, int places) {
    SW_RETURN_EACH(sw_i8, bits, i, a.bits[i] << places);
}

SW_SIMD_INLINE sw_i8 sw_i8_shift_right(sw_i8 a, int places) {
    SW_RETURN_EACH(sw_i8, bits, i, a.bits[i] >> places);
}

SW_SIMD_INLINE sw_i8 sw_i8_less(sw_i8 a, sw_i8 b) {
    SW_RETURN_EACH(sw_i8, part, i, SW_PART_MASK(a.part[i] < b.part[i]));
}

SW_SIMD_INLINE sw_i8 sw_i8_equal(sw_i8 a, sw_i8 b) {
    SW_RETURN_EACH(sw_i8, part, i, SW_PART_MASK(a.part[i] == b.part[i]));
}

SW_SIMD_INLINE sw_i8 sw_i8_select(sw_i8 mask, sw_i8 a, sw_i8 b) {
    return sw_i8_or(sw_i8_and(a, mask), sw_i8_and_not(b, mask));
}

SW_SIMD_INLINE sw_i8 sw_i8_max(sw_i8 a, sw_i8 b) {
    return sw_i8_select(sw_i8_less(b, a), a, b);
}

SW_SIMD_INLINE uint32_t sw_i8_mask_bits(sw_i8 mask) {
#if SW_PARTS_ARE_SSE
    sw_f8 signs = sw_f8_from_bits(mask);
    return (uint32_t)(_mm_movemask_ps(signs.part[0]) | _mm_movemask_ps(signs.part[1]) << 4);
#else
    sw_i8 bits = sw_i8_and(mask, (sw_i8){.lane = {1, 2, 4, 8, 16, 32, 64, 128}});
    for (size_t i = 1; i < SW_PARTS; i++) {
        bits.part[0] |= bits.part[i];
    }
    int32_t all = 0;
    for (size_t i = 0; i < SW_LANES / SW_PARTS; i++) {
        all |= bits.lane[i];
    }
    return (uint32_t)all;
#endif
}

SW_SIMD_INLINE sw_f8 sw_f8_add(sw_f8 a, sw_f8 b) {
    SW_RETURN_EACH(sw_f8, part, i, a.part[i] + b.part[i]);
}

SW_SIMD_INLINE sw_f8 sw_f8_subtract(sw_f8 a, sw_f8 b) {
    SW_RETURN_EACH(sw_f8, part, i, a.part[i] - b.part[i]);
}

SW_SIMD_INLINE sw_f8 sw_f8_multiply(sw_f8 a, sw_f8 b) {
    SW_RETURN_EACH(sw_f8, part, i, a.part[i] * b.part[i]);
}

SW_SIMD_INLINE sw_f8 sw_f8_divide(sw_f8 a, sw_f8 b) {
    SW_RETURN_EACH(sw_f8, part, i, a.part[i] / b.part[i]);
}

SW_SIMD_INLINE sw_f8 sw_f8_sqrt(sw_f8 a) {
    SW_RETURN_EACH(sw_f8, lane, i, sqrtf(a.lane[i]));
}

SW_SIMD_INLINE sw_i8 sw_f8_less(sw_f8 a, sw_f8 b) {
    SW_RETURN_EACH(sw_i8, part, i, SW_PART_MASK(a.part[i] < b.part[i]));
}

SW_SIMD_INLINE sw_i8 sw_f8_less_equal(sw_f8 a, sw_f8 b) {
    SW_RETURN_EACH(sw_i8, part, i, SW_PART_MASK(a.part[i] <= b.part[i]));
}

SW_SIMD_INLINE sw_i8 sw_f8_equal(sw_f8 a, sw_f8 b) {
    SW_RETURN_EACH(sw_i8, part, i, SW_PART_MASK(a.part[i] == b.part[i]));
}

SW_SIMD_INLINE sw_f8 sw_f8_select(sw_i8 mask, sw_f8 a, sw_f8 b) {
    return sw_f8_from_bits(sw_i8_select(mask, sw_f8_bits(a), sw_f8_bits(b)));
}

SW_SIMD_INLINE sw_f8 sw_f8_min(sw_f8 a, sw_f8 b) {
#if SW_PARTS_ARE_SSE
    SW_RETURN_EACH(sw_f8, part, i, _mm_min_ps(a.part[i], b.part[i]));
#else
    return sw_f8_select(sw_f8_less(a, b), a, b);
#endif
}

SW_SIMD_INLINE sw_f8 sw_f8_max(sw_f8 a, sw_f8 b) {
#if SW_PARTS_ARE_SSE
    SW_RETURN_EACH(sw_f8, part, i, _mm_max_ps(a.part[i], b.part[i]));
#else
    return sw_f8_select(sw_f8_less(b, a), a, b);
#endif
}

SW_SIMD_INLINE float sw_f8_sum(sw_f8 a) {
    return ((a.lane[0] + a.lane[4]) + (a.lane[2] + a.lane[6])) +
           ((a.lane[1] + a.lane[5]) + (a.lane[3] + a.lane[7]));
}

SW_SIMD_INLINE float sw_f8_min_lane(sw_f8 a) {
    for (int half = SW_LANES / 2; half > 0; half /= 2) {
        for (int i = 0; i < half; i++) {
            a.lane[i] = a.lane[i] < a.lane[i + half] ? a.lane[i] : a.lane[i + half];
        }
    }
    return a.lane[0];
}

SW_SIMD_INLINE float sw_f8_max_lane(sw_f8 a) {
    for (int half = SW_LANES / 2; half > 0; half /= 2) {
        for (int i = 0; i < half; i++) {
            a.lane[i] = a.lane[i] > a.lane[i + half] ? a.lane[i] : a.lane[i + half];
        }
    }
    return a.lane[0];
}
