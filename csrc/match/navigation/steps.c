#include "match/navigation/steps.h"

int sw_break_tie(const sw_squad *squad, int32_t cell, unsigned steps) {
    uint64_t best = 0;
    for (; steps != 0; steps &= steps - 1) {
        unsigned direction = (unsigned)sw_trailing_zeros(steps);
        uint64_t ranked = sw_mix(squad->state->tie_key + 8 * (uint64_t)cell + direction) << 3 | direction;
        best = ranked > best ? ranked : best;
    }
    return (int)(best & 7);
}
