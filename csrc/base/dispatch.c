#include "base/dispatch.h"

#if SW_HAS_AVX2_PATH && defined(_MSC_VER)
#include <intrin.h>
#endif

static bool use_avx2;

static bool cpu_has_avx2(void) {
#if !SW_HAS_AVX2_PATH
    return false;
#elif defined(_MSC_VER)
    int features[4], extended[4];
    __cpuid(features, 1);
    __cpuidex(extended, 7, 0);
    bool system_saves_registers = (features[2] >> 27 & 1) && (_xgetbv(0) & 6) == 6;
    return system_saves_registers && (extended[1] >> 5 & 1);
#else
    return __builtin_cpu_supports("avx2");
#endif
}

void sw_dispatch_select(bool allow_avx2) {
    use_avx2 = allow_avx2 && cpu_has_avx2();
}

bool sw_dispatch_avx2(void) {
    return use_avx2;
}
