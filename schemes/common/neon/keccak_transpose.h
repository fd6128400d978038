/* KECCAK_TRANSPOSE for an even number of ways. */
#ifndef KEMBENCH_NEON_KECCAK_TRANSPOSE_H
#define KEMBENCH_NEON_KECCAK_TRANSPOSE_H

#include <arm_neon.h>

#include "common/keccak_sponge.h"

static void transpose_words(keccak_block blocks[KECCAK_WAYS], const uint64_t *words,
                            keccak_ways ways) {
    (void)ways; /* it does all of them */
    UNROLL
    for (size_t at = 0; at < SHAKE128_RATE; at += sizeof(uint64x2_t)) {
        UNROLL
        for (size_t way = 0; way < KECCAK_WAYS; way += 2) {
            const uint64x2_t even = vld1q_u64(words + at / 8 * KECCAK_WAYS + way);
            const uint64x2_t odd = vld1q_u64(words + (at / 8 + 1) * KECCAK_WAYS + way);
            vst1q_u8(blocks[way] + at, (uint8x16_t)vzip1q_u64(even, odd));
            vst1q_u8(blocks[way + 1] + at, (uint8x16_t)vzip2q_u64(even, odd));
        }
    }
}

#define KECCAK_TRANSPOSE transpose_words

#endif
