/* The choice between the AVX2 kernels and the portable ones. Both give the same bits. */
#pragma once

#include <stdbool.h>

#if defined(__x86_64__) || defined(_M_X64)
#define SW_HAS_AVX2_PATH 1
#else
#define SW_HAS_AVX2_PATH 0
#endif

/* Picks AVX2 if it is allowed and the CPU has it. Call it once, before any kernel runs. */
void sw_dispatch_select(bool allow_avx2);

bool sw_dispatch_avx2(void);
