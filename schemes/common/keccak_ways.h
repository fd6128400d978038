/* KECCAK_WAYS: how many sponges keccak_run keeps in flight in this plug-in. If it is more than 1,
 * the back end's header also offers keccak_wide_state and keccak_f1600_wide. */
#ifndef KEMBENCH_KECCAK_WAYS_H
#define KEMBENCH_KECCAK_WAYS_H

#ifdef KEMBENCH_AVX512
#include "common/avx512/keccak_wide.h"
#elif defined FEATURE_AVX2
#include "common/avx2/keccak_wide.h"
#elif defined KEMBENCH_NEON_SHA3
#include "common/neon-sha3/keccak_wide.h"
#elif defined FEATURE_NEON
#include "common/neon/keccak_wide.h"
#else
#define KECCAK_WAYS 1
#endif

#endif
