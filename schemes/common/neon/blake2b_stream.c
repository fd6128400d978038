/* Two blocks of the stream at once, one in each half of a vector. */
#include <arm_neon.h>

#include "common/blake2b.h"
#include "common/blocks.h"
#include "common/compiler.h"
#include "common/ct.h"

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

static NEVER_INLINE void blake2b_stream_x2(lane blocks[2][4], const uint64_t seed[4], uint8_t nonce,
                                           uint32_t counter) {
    lane h[8];
    blake2b_stream_f(h, seed, nonce, SPLAT(counter) + (lane){0, 1});
    UNROLL
    for (int i = 0; i < 4; i++) {
        blocks[0][i] = vzip1q_u64(h[2 * i], h[2 * i + 1]);
        blocks[1][i] = vzip2q_u64(h[2 * i], h[2 * i + 1]);
    }
}

void blake2b_stream(uint8_t *out, size_t length, const uint8_t seed[32], uint8_t nonce) {
    struct {
        uint64_t seed[4];
        lane blocks[2][4];
    } state;
    memcpy(state.seed, seed, sizeof state.seed);
    size_t done = 0;
    for (uint32_t counter = 0; done < length; counter += 2) {
        if (length - done > 64) {
            blake2b_stream_x2(state.blocks, state.seed, nonce, counter);
        } else { /* Integer instructions have half the latency. */
            const uint64_t suffix = nonce | (uint64_t)counter << 8;
            blake2b((uint8_t *)state.blocks, 64, (byte_span){(const uint8_t *)state.seed, 32},
                    (byte_span){(const uint8_t *)&suffix, 5});
        }
        byte_span blocks = {(const uint8_t *)state.blocks, sizeof state.blocks};
        done += take_bytes(out + done, length - done, &blocks);
    }
    ct_wipe(&state, sizeof state);
}
