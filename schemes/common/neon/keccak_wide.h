/* What NEON gives to keccak_scheduler.h: two ways. A lone job runs on the integer unit. */
#ifndef KEMBENCH_NEON_KECCAK_WIDE_H
#define KEMBENCH_NEON_KECCAK_WIDE_H

#include "common/keccak_f1600.h"

#define KECCAK_WAYS 2
#define KECCAK_WIDE_FROM 2

typedef keccak_state_x2 keccak_wide_state;

static inline void keccak_f1600_wide(keccak_wide_state *state) {
    keccak_f1600_x2(state);
}

#endif
