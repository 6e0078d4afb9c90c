#define SW_SIMD_AVX2
#include "steering/bearings.h"

#include "base/dispatch.h"

#if SW_HAS_AVX2_PATH
#include "steering/bearings_kernel.h"

SW_SIMD_TARGET sw_bearings sw_bearings_around_avx2(const sw_neighbors *neighbors, sw_vec point,
                                                   float radius) {
    return sum_bearings(neighbors, point, radius);
}
#endif
