/* What AVX-512 gives to keccak_scheduler.h: eight ways, which take no more instructions than one.
 */
#ifndef KEMBENCH_AVX512_KECCAK_WIDE_H
#define KEMBENCH_AVX512_KECCAK_WIDE_H

#include "common/keccak_f1600.h"

#define KECCAK_WAYS 8
#define KECCAK_WIDE_FROM 2
#define KECCAK_HALF keccak_f1600_half_x8
#define KECCAK_HALF_WAYS 4

typedef keccak_state_x8 keccak_wide_state;

static inline void keccak_f1600_wide(keccak_wide_state *state) {
    keccak_f1600_x8(state);
}

#endif
