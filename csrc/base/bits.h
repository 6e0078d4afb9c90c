/* The bits of floating-point numbers. Those that are not negative compare as their bits do. */
#pragma once

#include "base/compiler.h"

#include <string.h>

SW_INLINE uint32_t sw_float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

SW_INLINE float sw_float_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

SW_INLINE uint64_t sw_double_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

SW_INLINE double sw_double_from_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}
