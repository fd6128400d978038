/* Four blocks of the stream at once, one in each 64-bit element of a vector. */
#include <immintrin.h>

#include "common/blake2b.h"
#include "common/blocks.h"
#include "common/compiler.h"
#include "common/ct.h"

typedef uint64_t lane __attribute__((vector_size(32)));

static ALWAYS_INLINE lane rotate_bytes(lane x, uint64_t order) {
    const uint64_t upper = order + 0x0808080808080808;
    return (lane)_mm256_shuffle_epi8((__m256i)x, (__m256i)(lane){order, upper, order, upper});
}

static ALWAYS_INLINE lane rotate_right(lane x, int n) {
    switch (n) {
    case 16:
        return rotate_bytes(x, 0x0100070605040302);
    case 24:
        return rotate_bytes(x, 0x0201000706050403);
    case 32:
        return (lane)_mm256_shuffle_epi32((__m256i)x, 0xB1);
    default: /* 63 */
        return (x + x) | (x >> 63);
    }
}

#define ROTATE_RIGHT(x, n) rotate_right(x, n)
#define SPLAT(word) ((lane)_mm256_set1_epi64x((long long)(word)))

#include "common/blake2b_rounds.h"

/* Writes element j of the four lanes to out[2j], which is half of block j. */
static ALWAYS_INLINE void transpose(__m256i *out, const lane h[4]) {
    const __m256i even01 = _mm256_unpacklo_epi64((__m256i)h[0], (__m256i)h[1]);
    const __m256i even23 = _mm256_unpacklo_epi64((__m256i)h[2], (__m256i)h[3]);
    const __m256i odd01 = _mm256_unpackhi_epi64((__m256i)h[0], (__m256i)h[1]);
    const __m256i odd23 = _mm256_unpackhi_epi64((__m256i)h[2], (__m256i)h[3]);
    out[0] = _mm256_permute2x128_si256(even01, even23, 0x20);
    out[2] = _mm256_permute2x128_si256(odd01, odd23, 0x20);
    out[4] = _mm256_permute2x128_si256(even01, even23, 0x31);
    out[6] = _mm256_permute2x128_si256(odd01, odd23, 0x31);
}

static NEVER_INLINE void blake2b_stream_x4(__m256i blocks[8], const uint64_t seed[4], uint8_t nonce,
                                           uint32_t counter) {
    lane h[8];
    blake2b_stream_f(h, seed, nonce, SPLAT(counter) + (lane){0, 1, 2, 3});
    transpose(blocks, h);
    transpose(blocks + 1, h + 4);
}

void blake2b_stream(uint8_t *out, size_t length, const uint8_t seed[32], uint8_t nonce) {
    struct {
        uint64_t seed[4];
        __m256i blocks[8];
    } state;
    memcpy(state.seed, seed, sizeof state.seed);
    size_t done = 0;
    for (uint32_t counter = 0; done < length; counter += 4) {
        if (length - done > 64) {
            blake2b_stream_x4(state.blocks, state.seed, nonce, counter);
        } else { /* The scalar code is faster for a lone block. */
            const uint64_t suffix = nonce | (uint64_t)counter << 8;
            blake2b((uint8_t *)state.blocks, 64, (byte_span){(const uint8_t *)state.seed, 32},
                    (byte_span){(const uint8_t *)&suffix, 5});
        }
        byte_span blocks = {(const uint8_t *)state.blocks, sizeof state.blocks};
        done += take_bytes(out + done, length - done, &blocks);
    }
    ct_wipe(&state, sizeof state);
}
