/* Two blocks of the stream at once, one in each half of a vector. */
#include <arm_neon.h>

#include "common/compiler.h"

typedef uint64x2_t lane;

static ALWAYS_INLINE lane rotate_bytes(lane x, uint64_t order) {
    return (lane)vqtbl1q_u8((uint8x16_t)x, (uint8x16_t)(lane){order, order + 0x0808080808080808});
}

static ALWAYS_INLINE lane rotate_right(lane x, int n) {
    switch (n) {
    case 16:
        return rotate_bytes(x, 0x0100070605040302);
    case 24:
        return rotate_bytes(x, 0x0201000706050403);
    case 32:
        return (lane)vrev64q_u32((uint32x4_t)x);
    default: /* 63 */
        return vsriq_n_u64(x + x, x, 63);
    }
}

#define ROTATE_RIGHT(x, n) rotate_right(x, n)
#define SPLAT(word) vdupq_n_u64(word)

#include "common/blake2b_rounds.h"

enum { BLAKE2B_WAYS = 2 };

static NEVER_INLINE void blake2b_blocks(void *blocks, const uint64_t seed[4],
                                        const uint64_t *suffixes, size_t count) {
    (void)count;
    const volatile uint64_t *word = suffixes; /* as in avx2/blake2b_x4.h */
    lane h[8];
    blake2b_stream_f(h, seed, (lane){word[0], word[1]});
    UNROLL
    for (int i = 0; i < 8; i += 2) {
        vst1q_u64((uint64_t *)blocks + i, vzip1q_u64(h[i], h[i + 1]));
        vst1q_u64((uint64_t *)blocks + 8 + i, vzip2q_u64(h[i], h[i + 1]));
    }
}

#include "common/blake2b_streams.h"
