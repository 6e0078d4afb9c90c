/* The loops over a whole field, in their portable and AVX2 forms. Private to this folder. */
#pragma once

#include "base/dispatch.h"
#include "diffusion/storage.h"

typedef struct sw_field_kernels {
    /* Runs this many iterations in one pass over memory, in the form that the field is in. */
    void (*iterate)(sw_field *field, int32_t iterations);
    /* The exact span of the scent. */
    sw_span (*survey)(const sw_field *field);
    void (*widen)(sw_field *field);
    /* Every level must be from 1 to SW_TOP_EXPONENT above `base`. */
    void (*narrow)(sw_field *field, int32_t base);
} sw_field_kernels;

extern const sw_field_kernels sw_field_portable, sw_field_avx2;

static inline const sw_field_kernels *sw_field_best_kernels(void) {
    return sw_dispatch_avx2() ? &sw_field_avx2 : &sw_field_portable;
}
