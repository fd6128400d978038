/* keccak_run on two ways. */
#include <arm_neon.h>

#include "common/keccak_sponge.h"
#include "common/neon/keccak_wide.h"

static void transpose_words(keccak_block blocks[KECCAK_WAYS], const uint64_t *words) {
    UNROLL
    for (size_t at = 0; at < SHAKE128_RATE; at += sizeof(uint64x2_t)) {
        const uint64x2_t even = vld1q_u64(words + at / 8 * KECCAK_WAYS);
        const uint64x2_t odd = vld1q_u64(words + (at / 8 + 1) * KECCAK_WAYS);
        vst1q_u8(blocks[0] + at, (uint8x16_t)vzip1q_u64(even, odd));
        vst1q_u8(blocks[1] + at, (uint8x16_t)vzip2q_u64(even, odd));
    }
}

#define KECCAK_TRANSPOSE transpose_words
#include "common/keccak_scheduler.h"
