/* What NEON gives to keccak_scheduler.h: four ways, two on the vector unit and two on the integer
 * unit. They take as long as two or three single permutations. */
#ifndef KEMBENCH_NEON_KECCAK_WIDE_H
#define KEMBENCH_NEON_KECCAK_WIDE_H

#include "common/keccak_f1600.h"

#define KECCAK_WAYS 4
#define KECCAK_WIDE_FROM 3

typedef keccak_state_x4 keccak_wide_state;

static inline void keccak_f1600_wide(keccak_wide_state *state) {
    keccak_f1600_x4(state);
}

#endif
