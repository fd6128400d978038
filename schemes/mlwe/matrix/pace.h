/* Where the coins wait for a hash of pk, the matrix is not needed any sooner. If the lower half of
 * the Keccak ways is cheaper than all of them, the matrix then takes the upper half only as long as
 * it must to be done in time. The estimates here bear on the speed alone. */
#ifndef MLWE_MATRIX_PACE_H
#define MLWE_MATRIX_PACE_H

#include "common/keccak.h"
#include "common/keccak_ways.h"
#include "poly.h"

#ifdef KECCAK_HALF
enum {
#ifdef PARAM_MATRIX_WORDS
    ENTRY_BYTES = 2 * N * 65536 / WORD_LIMIT,
#else
    ENTRY_BYTES = (N * Q_BITS / 8 << Q_BITS) / Q,
#endif
    /* A wave is the entries that run beside the hash at one time. It lasts this long. */
    ENTRY_BLOCKS = (ENTRY_BYTES + XOF_BLOCK_BYTES - 1) / XOF_BLOCK_BYTES,
    BLOCKS_TO_COINS = PK_BYTES / (SHA3_256 & 0xFF) + 2, /* at least, with that of G */
    NARROW_WAVE = KECCAK_HALF_WAYS - 1,
    WIDE_WAVE = KECCAK_WAYS - 1,
    LATE_ENTRIES = K * K - BLOCKS_TO_COINS / ENTRY_BLOCKS * NARROW_WAVE, /* if no wave is wide */
    WIDE_WAVES = (LATE_ENTRIES + KECCAK_HALF_WAYS - 1) / KECCAK_HALF_WAYS,
    FIRST_PACED = LATE_ENTRIES > 0 ? WIDE_WAVES *WIDE_WAVE : NARROW_WAVE,
};

/* Whether the first of `jobs` waits for a hash of pk, or of something as long. */
static inline bool waits_for_long_hash(const keccak_batch *batch, keccak_jobs jobs) {
    const keccak_jobs before = jobs == 0 ? 0 : batch->jobs[__builtin_ctz(jobs)].after;
    return before != 0 && batch->jobs[__builtin_ctz(before)].in[0].length >= PK_BYTES;
}

/* The jobs from `first` on are those of matrix_schedule. */
static inline void matrix_pace(keccak_batch *batch, unsigned first, keccak_jobs coins_after) {
    if (waits_for_long_hash(batch, coins_after)) {
        for (unsigned job = first + FIRST_PACED; job < batch->count; job++) {
            batch->jobs[job].after |= (keccak_jobs)1 << (job - NARROW_WAVE);
        }
    }
}
#else
static inline void matrix_pace(keccak_batch *batch, unsigned first, keccak_jobs coins_after) {
    (void)batch;
    (void)first;
    (void)coins_after;
}
#endif

#endif
