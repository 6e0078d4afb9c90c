#include "steering/bearings_kernel.h"

sw_bearings sw_bearings_around(const sw_neighbors *neighbors, sw_vec point, float radius) {
#if SW_HAS_AVX2_PATH
    if (sw_dispatch_avx2()) {
        return sw_bearings_around_avx2(neighbors, point, radius);
    }
#endif
    return sum_bearings(neighbors, point, radius);
}
