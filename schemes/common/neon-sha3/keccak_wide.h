/* What the SHA-3 extension gives to keccak_scheduler.h: two ways. Where every vector pipe has its
 * instructions, they take about as long as a single permutation. */
#ifndef KEMBENCH_NEON_SHA3_KECCAK_WIDE_H
#define KEMBENCH_NEON_SHA3_KECCAK_WIDE_H

#include "common/keccak_f1600.h"

#define KECCAK_WAYS 2
#define KECCAK_WIDE_FROM 2

typedef keccak_state_x2 keccak_wide_state;

static inline void keccak_f1600_wide(keccak_wide_state *state) {
    keccak_f1600_x2(state);
}

#endif
