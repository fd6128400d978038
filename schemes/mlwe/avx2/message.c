/* From a message to a polynomial, and the two ways back. */
#include "message.h"

#include "avx2/compress.h"

void poly_from_message(poly *a, const uint8_t m[MESSAGE_BYTES]) {
    if (DM > 1) {
        decompress(a, m, DM, Q);
        return;
    }
    const __m256i bit = _mm256_setr_epi16(1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096,
                                          8192, 16384, INT16_MIN);
    for (int i = 0; i < N; i += LANES) {
        int16_t bits;
        memcpy(&bits, m + i / 8, sizeof bits);
        const __m256i set = _mm256_cmpeq_epi16(_mm256_and_si256(splat(bits), bit), bit);
        store16(a->c + i, _mm256_and_si256(set, splat((Q + 1) / 2)));
    }
}

/* Symbols i to i + 31 of a message, each below 2^dm. */
static ALWAYS_INLINE void pack_symbols(uint8_t *m, int i, __m256i low, __m256i high) {
    if (DM > 1) {
        pack(m, i, DM, low);
        pack(m, i + LANES, DM, high);
        return;
    }
    const __m256i bytes = _mm256_permute4x64_epi64(_mm256_packs_epi16(low, high), 0xD8);
    const uint32_t bits = (uint32_t)_mm256_movemask_epi8(_mm256_slli_epi16(bytes, 7));
    memcpy(m + i / 8, &bits, sizeof bits);
}

static ALWAYS_INLINE __m256i round_twice(const uint8_t *v, const poly *sigma, int i) {
    const __m256i w =
        _mm256_sub_epi16(mod_decompress16(unpack(v, i, DV), DV, Q), load16(sigma->c + i));
    return mod_compress16(w, DM, Q, COMPRESS_FACTOR(DM, Q));
}

void poly_two_roundings(uint8_t m[MESSAGE_BYTES], const uint8_t v[V_BYTES], const poly *sigma) {
    UNROLL
    for (int i = 0; i < N; i += 2 * LANES) {
        pack_symbols(m, i, round_twice(v, sigma, i), round_twice(v, sigma, i + LANES));
    }
}

/* floor(2^FINE_BITS x / q). */
static ALWAYS_INLINE __m256i scale_down(__m256i x) {
    __m256i estimate = _mm256_mulhi_epi16(x, splat(FINE_FACTOR));
    if (FINE_FACTOR > INT16_MAX) { /* the signed product took it for FINE_FACTOR - 2^16 */
        estimate = _mm256_add_epi16(estimate, x);
    }
    const __m256i remainder =
        _mm256_sub_epi16(_mm256_slli_epi16(x, FINE_BITS), _mm256_mullo_epi16(estimate, splat(Q)));
    estimate = _mm256_add_epi16(estimate, _mm256_srai_epi16(remainder, 15));
    return _mm256_sub_epi16(estimate, _mm256_cmpgt_epi16(remainder, splat(Q - 1)));
}

static ALWAYS_INLINE __m256i round_once(const uint8_t *v, const poly *sigma, int i) {
    const __m256i negated = _mm256_sub_epi16(_mm256_setzero_si256(), load16(sigma->c + i));
    __m256i fine = _mm256_slli_epi16(unpack(v, i, DV), FINE_BITS - DV);
    fine = _mm256_add_epi16(_mm256_add_epi16(fine, splat(HALF_SYMBOL)), scale_down(negated));
    return _mm256_and_si256(_mm256_srli_epi16(fine, FINE_BITS - DM), splat((1 << DM) - 1));
}

void poly_one_rounding(uint8_t m[MESSAGE_BYTES], const uint8_t v[V_BYTES], const poly *sigma) {
    UNROLL
    for (int i = 0; i < N; i += 2 * LANES) {
        pack_symbols(m, i, round_once(v, sigma, i), round_once(v, sigma, i + LANES));
    }
}
