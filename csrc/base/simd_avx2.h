/* The AVX2 form of base/simd.h, which describes it. Include that header instead. */
#pragma once

#include "base/compiler.h"

#include <immintrin.h>

#if defined(_MSC_VER) && !defined(__clang__)
#define SW_SIMD_TARGET
#else
#define SW_SIMD_TARGET __attribute__((target("avx2")))
#endif
#define SW_SIMD_INLINE SW_INLINE SW_SIMD_TARGET

typedef __m256 sw_f8;
typedef __m256i sw_i8;

SW_SIMD_INLINE sw_f8 sw_f8_load_unaligned(const float *from) {
    return _mm256_loadu_ps(from);
}

SW_SIMD_INLINE sw_f8 sw_f8_load(const float *from) {
    return _mm256_load_ps(from);
}

SW_SIMD_INLINE void sw_f8_store_unaligned(float *to, sw_f8 a) {
    _mm256_storeu_ps(to, a);
}

SW_SIMD_INLINE sw_f8 sw_f8_splat(float value) {
    return _mm256_set1_ps(value);
}

SW_SIMD_INLINE sw_i8 sw_i8_load_unaligned(const int32_t *from) {
    return _mm256_loadu_si256((const __m256i *)from);
}

SW_SIMD_INLINE sw_i8 sw_i8_load(const int32_t *from) {
    return _mm256_load_si256((const __m256i *)from);
}

SW_SIMD_INLINE void sw_i8_store_unaligned(int32_t *to, sw_i8 a) {
    _mm256_storeu_si256((__m256i *)to, a);
}

SW_SIMD_INLINE void sw_i8_store(int32_t *to, sw_i8 a) {
    _mm256_store_si256((__m256i *)to, a);
}

SW_SIMD_INLINE sw_i8 sw_i8_splat(int32_t value) {
    return _mm256_set1_epi32(value);
}

SW_SIMD_INLINE sw_i8 sw_f8_bits(sw_f8 a) {
    return _mm256_castps_si256(a);
}

SW_SIMD_INLINE sw_f8 sw_f8_from_bits(sw_i8 a) {
    return _mm256_castsi256_ps(a);
}

SW_SIMD_INLINE sw_f8 sw_f8_from_ints(sw_i8 a) {
    return _mm256_cvtepi32_ps(a);
}

SW_SIMD_INLINE sw_i8 sw_f8_truncate(sw_f8 a) {
    return _mm256_cvttps_epi32(a);
}

SW_SIMD_INLINE sw_i8 sw_i8_add(sw_i8 a, sw_i8 b) {
    return _mm256_add_epi32(a, b);
}

SW_SIMD_INLINE sw_i8 sw_i8_subtract(sw_i8 a, sw_i8 b) {
    return _mm256_sub_epi32(a, b);
}

SW_SIMD_INLINE sw_i8 sw_i8_and(sw_i8 a, sw_i8 b) {
    return _mm256_and_si256(a, b);
}

SW_SIMD_INLINE sw_i8 sw_i8_or(sw_i8 a, sw_i8 b) {
    return _mm256_or_si256(a, b);
}

SW_SIMD_INLINE sw_i8 sw_i8_xor(sw_i8 a, sw_i8 b) {
    return _mm256_xor_si256(a, b);
}

SW_SIMD_INLINE sw_i8 sw_i8_and_not(sw_i8 a, sw_i8 b) {
    return _mm256_andnot_si256(b, a);
}

SW_SIMD_INLINE sw_i8 sw_i8_shift_left(sw_i8 a, int places) {
    return _mm256_slli_epi32(a, places);
}

SW_SIMD_INLINE sw_i8 sw_i8_shift_right(sw_i8 a, int places) {
    return _mm256_srli_epi32(a, places);
}

SW_SIMD_INLINE sw_i8 sw_i8_less(sw_i8 a, sw_i8 b) {
    return _mm256_cmpgt_epi32(b, a);
}

SW_SIMD_INLINE sw_i8 sw_i8_equal(sw_i8 a, sw_i8 b) {
    return _mm256_cmpeq_epi32(a, b);
}

SW_SIMD_INLINE sw_i8 sw_i8_select(sw_i8 mask, sw_i8 a, sw_i8 b) {
    return _mm256_blendv_epi8(b, a, mask);
}

SW_SIMD_INLINE sw_i8 sw_i8_max(sw_i8 a, sw_i8 b) {
    return _mm256_max_epi32(a, b);
}

SW_SIMD_INLINE uint32_t sw_i8_mask_bits(sw_i8 mask) {
    return (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(mask));
}

SW_SIMD_INLINE sw_f8 sw_f8_add(sw_f8 a, sw_f8 b) {
    return _mm256_add_ps(a, b);
}

SW_SIMD_INLINE sw_f8 sw_f8_subtract(sw_f8 a, sw_f8 b) {
    return _mm256_sub_ps(a, b);
}

SW_SIMD_INLINE sw_f8 sw_f8_multiply(sw_f8 a, sw_f8 b) {
    return _mm256_mul_ps(a, b);
}

SW_SIMD_INLINE sw_f8 sw_f8_divide(sw_f8 a, sw_f8 b) {
    return _mm256_div_ps(a, b);
}

SW_SIMD_INLINE sw_f8 sw_f8_sqrt(sw_f8 a) {
    return _mm256_sqrt_ps(a);
}

SW_SIMD_INLINE sw_i8 sw_f8_less(sw_f8 a, sw_f8 b) {
    return sw_f8_bits(_mm256_cmp_ps(a, b, _CMP_LT_OQ));
}

SW_SIMD_INLINE sw_i8 sw_f8_less_equal(sw_f8 a, sw_f8 b) {
    return sw_f8_bits(_mm256_cmp_ps(a, b, _CMP_LE_OQ));
}

SW_SIMD_INLINE sw_i8 sw_f8_equal(sw_f8 a, sw_f8 b) {
    return sw_f8_bits(_mm256_cmp_ps(a, b, _CMP_EQ_OQ));
}

SW_SIMD_INLINE sw_f8 sw_f8_select(sw_i8 mask, sw_f8 a, sw_f8 b) {
    return _mm256_blendv_ps(b, a, sw_f8_from_bits(mask));
}

SW_SIMD_INLINE sw_f8 sw_f8_min(sw_f8 a, sw_f8 b) {
    return _mm256_min_ps(a, b);
}

SW_SIMD_INLINE sw_f8 sw_f8_max(sw_f8 a, sw_f8 b) {
    return _mm256_max_ps(a, b);
}

SW_SIMD_INLINE float sw_f8_sum(sw_f8 a) {
    __m128 four = _mm_add_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps(a, 1));
    __m128 two = _mm_add_ps(four, _mm_movehl_ps(four, four));
    return _mm_cvtss_f32(_mm_add_ss(two, _mm_movehdup_ps(two)));
}

SW_SIMD_INLINE float sw_f8_min_lane(sw_f8 a) {
    __m128 four = _mm_min_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps(a, 1));
    __m128 two = _mm_min_ps(four, _mm_movehl_ps(four, four));
    return _mm_cvtss_f32(_mm_min_ss(two, _mm_movehdup_ps(two)));
}

SW_SIMD_INLINE float sw_f8_max_lane(sw_f8 a) {
    __m128 four = _mm_max_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps(a, 1));
    __m128 two = _mm_max_ps(four, _mm_movehl_ps(four, four));
    return _mm_cvtss_f32(_mm_max_ss(two, _mm_movehdup_ps(two)));
}
