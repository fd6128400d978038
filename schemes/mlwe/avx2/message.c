/* From a message to a polynomial, and the two ways back. */
#include "common/simd/avx2.h"

#include "vector/compress.h"

void poly_from_message(poly *a, const uint8_t m[MESSAGE_BYTES]) {
    if (DM > 1) {
        decompress(a, m, DM, Q);
        return;
    }
    const lanes bit = _mm256_setr_epi16(1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096,
                                        8192, 16384, INT16_MIN);
    for (int i = 0; i < N; i += LANES) {
        int16_t bits;
        memcpy(&bits, m + i / 8, sizeof bits);
        const lanes set = _mm256_cmpeq_epi16(lanes_and(splat(bits), bit), bit);
        lanes_store(a->c + i, lanes_and(set, splat((Q + 1) / 2)));
    }
}

/* Symbols i to i + 31 of a message, each below 2^dm. */
static ALWAYS_INLINE void pack_symbols(uint8_t *m, int i, lanes low, lanes high) {
    if (DM > 1) {
        pack(m, i, DM, low);
        pack(m, i + LANES, DM, high);
        return;
    }
    const lanes bytes = _mm256_permute4x64_epi64(_mm256_packs_epi16(low, high), 0xD8);
    const uint32_t bits = (uint32_t)_mm256_movemask_epi8(lanes_shift_left(bytes, 7));
    memcpy(m + i / 8, &bits, sizeof bits);
}

#include "vector/decoders.h" /* kernel code */
