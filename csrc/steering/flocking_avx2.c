#define SW_SIMD_AVX2
#include "steering/flocking.h"

#include "base/dispatch.h"

#if SW_HAS_AVX2_PATH
#include "steering/flocking_kernel.h"

SW_SIMD_TARGET sw_status sw_flocking_run_avx2(const sw_flocking_job *job, const sw_interrupt *interrupt) {
    return run_job(job, interrupt);
}
#endif
