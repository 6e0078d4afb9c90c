/* Two-dimensional vectors, by value. */
#pragma once

#include <math.h>

typedef struct sw_vec {
    float x, y;
} sw_vec;

/* Unlike fminf and fmaxf, these compile to one instruction. */
static inline float sw_min(float a, float b) {
    return a < b ? a : b;
}

static inline float sw_max(float a, float b) {
    return a > b ? a : b;
}

static inline sw_vec sw_add(sw_vec a, sw_vec b) {
    return (sw_vec){a.x + b.x, a.y + b.y};
}

static inline sw_vec sw_subtract(sw_vec a, sw_vec b) {
    return (sw_vec){a.x - b.x, a.y - b.y};
}

static inline sw_vec sw_scale(sw_vec a, float factor) {
    return (sw_vec){a.x * factor, a.y * factor};
}

static inline sw_vec sw_add_scaled(sw_vec a, sw_vec b, float factor) {
    return sw_add(a, sw_scale(b, factor));
}

static inline float sw_dot(sw_vec a, sw_vec b) {
    return a.x * b.x + a.y * b.y;
}

static inline float sw_length(sw_vec a) {
    return sqrtf(sw_dot(a, a));
}

/* Length 1, or less for a vector too short to have a direction. */
static inline sw_vec sw_normalize(sw_vec a) {
    return sw_scale(a, 1 / sw_max(sw_length(a), 1e-6F));
}

/* Length at most 1. */
static inline sw_vec sw_truncate(sw_vec a) {
    return sw_scale(a, 1 / sw_max(sw_length(a), 1));
}

/* `by` holds the cosine and the sine of the angle. */
static inline sw_vec sw_rotate(sw_vec vector, sw_vec by) {
    return (sw_vec){vector.x * by.x - vector.y * by.y, vector.x * by.y + vector.y * by.x};
}
