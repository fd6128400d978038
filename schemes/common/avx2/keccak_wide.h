/* What AVX2 gives to keccak_scheduler.h: four ways, of which two busy ones already beat two single
 * permutations. */
#ifndef KEMBENCH_AVX2_KECCAK_WIDE_H
#define KEMBENCH_AVX2_KECCAK_WIDE_H

#include "common/keccak_f1600.h"

#define KECCAK_WAYS 4
#define KECCAK_WIDE_FROM 2

typedef keccak_state_x4 keccak_wide_state;

static inline void keccak_f1600_wide(keccak_wide_state *state) {
    keccak_f1600_x4(state);
}

#endif
