#include "common/ct.h"
#include "common/simd/avx2.h"
#include "poly.h"

void poly_from_bits(poly *a, const bits *b) {
    const __m256i places = _mm256_setr_epi16(1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048,
                                             4096, 8192, 16384, INT16_MIN);
    for (size_t i = 0; i < PADDED; i += LANES) {
        int16_t sixteen;
        memcpy(&sixteen, b->bytes + i / 8, sizeof sixteen);
        lanes_store(a->c + i, _mm256_min_epu16(_mm256_and_si256(splat(sixteen), places), splat(1)));
    }
}

void poly_to_bits(bits *b, const poly *a) {
    *b = (bits){{0}};
    for (size_t i = 0; i < N; i += 2 * LANES) {
        const __m256i signs =
            _mm256_packs_epi16(lanes_shift_left(lanes_load(a->c + i), 15),
                               lanes_shift_left(lanes_load(a->c + i + LANES), 15));
        const int32_t word = _mm256_movemask_epi8(_mm256_permute4x64_epi64(signs, 0xD8));
        memcpy(b->bytes + i / 8, &word, sizeof word);
    }
    bits_trim(b);
}

static ALWAYS_INLINE __m256i splat_pair(const int16_t *pair) {
    return _mm256_broadcastd_epi32(_mm_loadu_si32(pair));
}

/* c_k is the sum of a_(k+i) b_i. One load of a serves the even k with the pair (b_i, b_(i+1)), and
 * the odd k with (b_(i-1), b_i), so b has a zero at each end. */
static ALWAYS_INLINE void correlate_block(int16_t *c, const int16_t *a, const int16_t *b,
                                          size_t width) {
    __m256i even[BLOCK / LANES] = {0}, odd[BLOCK / LANES] = {0};
    for (size_t i = 0; i < N; i += 2) {
        const __m256i for_even = splat_pair(b + i), for_odd = splat_pair(b + i - 1);
        UNROLL
        for (size_t j = 0; j < width; j++) {
            const __m256i x = _mm256_lddqu_si256((const __m256i *)(a + i + LANES * j));
            even[j] = _mm256_add_epi32(even[j], _mm256_madd_epi16(x, for_even));
            odd[j] = _mm256_add_epi32(odd[j], _mm256_madd_epi16(x, for_odd));
        }
    }
    UNROLL
    for (size_t j = 0; j < width; j++) {
        const __m256i scaled = mod_divide_by_r16(even[j], odd[j], Q, Q_INVERSE);
        lanes_store(c + LANES * j,
                    lanes_mod_multiply(scaled, splat(R_SQUARED), splat(R_SQUARED_COMPANION), Q));
    }
}

void poly_correlate(poly *c, const poly *a, const poly *b, size_t count) {
    struct {
        _Alignas(64) int16_t a[N + PADDED]; /* cyclically extended */
        int16_t b[1 + N + 1];
    } s;
    memcpy(s.a, a->c, N * sizeof(int16_t));
    memcpy(s.a + N, a->c, sizeof a->c);
    memcpy(s.b + 1, b->c, N * sizeof(int16_t));
    s.b[0] = s.b[N + 1] = 0;
    size_t k = 0;
    for (; k + BLOCK - LANES < count; k += BLOCK) {
        correlate_block(c->c + k, s.a + k, s.b + 1, BLOCK / LANES);
    }
    for (; k < count; k += LANES) {
        correlate_block(c->c + k, s.a + k, s.b + 1, 1);
    }
    ct_wipe(&s, sizeof s);
}
