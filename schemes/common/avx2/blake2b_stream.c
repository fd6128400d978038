/* BLAKE2b's stream, four blocks at once. */
#include <immintrin.h>
#include <stddef.h>
#include <stdint.h>

#include "common/compiler.h"

static ALWAYS_INLINE __m256i rotate_bytes(__m256i x, long long order) {
    const long long upper = order + 0x0808080808080808;
    return _mm256_shuffle_epi8(x, _mm256_setr_epi64x(order, upper, order, upper));
}

static ALWAYS_INLINE __m256i rotate_right(__m256i x, int n) {
    switch (n) {
    case 16:
        return rotate_bytes(x, 0x0100070605040302);
    case 24:
        return rotate_bytes(x, 0x0201000706050403);
    case 32:
        return _mm256_shuffle_epi32(x, 0xB1);
    default: /* 63 */
        return _mm256_or_si256(_mm256_add_epi64(x, x), _mm256_srli_epi64(x, 63));
    }
}

#define ROTATE_RIGHT(x, n) ((lane)rotate_right((__m256i)(x), n))

#include "common/avx2/blake2b_x4.h"

enum { BLAKE2B_WAYS = 4 };

static NEVER_INLINE void blake2b_blocks(void *blocks, const uint64_t seed[4],
                                        const uint64_t *suffixes, size_t count) {
    (void)count;
    blake2b_four_blocks(blocks, seed, suffixes);
}

#include "common/blake2b_streams.h"
