#include "common/simd/avx2.h"

#include "common/repeat.h"
#include "poly.h"
#include "vector.h"
#include "vector/packing.h" /* kernel code */

/* Four bytes from twenty coefficients: each gets 64 bits, and vpsadbw adds up its five terms. */
static ALWAYS_INLINE int pack_20(const uint16_t *c) {
    const __m256i first = _mm256_loadu2_m128i((const __m128i *)(c + 10), (const __m128i *)c);
    const __m256i second = _mm256_loadu2_m128i((const __m128i *)(c + 15), (const __m128i *)(c + 5));
    const __m256i trits = _mm256_packs_epi16(first, second);
    /* For each byte, 3^j if its trit is not 0, and once more if it is -1. */
    const __m256i powers = _mm256_set1_epi64x(0x511B090301);
    const __m256i negative = _mm256_cmpgt_epi8(_mm256_setzero_si256(), trits);
    const __m256i nonzero = _mm256_sign_epi8(powers, _mm256_abs_epi8(trits));
    const __m256i terms = _mm256_add_epi8(nonzero, negative & powers);
    const __m256i sums = _mm256_sad_epu8(terms, _mm256_setzero_si256());
    const __m128i joined =
        _mm256_castsi256_si128(sums) | _mm_slli_epi32(_mm256_extracti128_si256(sums, 1), 16);
    return _mm_cvtsi128_si32(_mm_shuffle_epi8(joined, _mm_cvtsi32_si128(0x0A020800)));
}

void poly_pack_3(uint8_t out[TRIT_BYTES], const poly *a) {
    enum { FULL = TRIT_BYTES - 4 };
    for (int i = 0; i < FULL; i += 4) {
        const int bytes = pack_20(a->c + 5 * i);
        memcpy(out + i, &bytes, sizeof bytes);
    }
    const int bytes = pack_20(a->c + 5 * FULL); /* may repeat some */
    memcpy(out + FULL, &bytes, sizeof bytes);
}

/* Fifteen coefficients from the three low bytes, and a sixteenth that is arbitrary. Digit j is
 * floor(byte / 3^j) modulo 3. The byte is doubled so that 2^15 / 3^j, rounded up, fits a lane. */
static ALWAYS_INLINE vec unpack_15(uint32_t bytes) {
#define SOURCE(i) (0x8000 | (i) / 5)
#define FIVE_RECIPROCALS                                                                           \
    32768, CEILING(32768, 3), CEILING(32768, 9), CEILING(32768, 27), CEILING(32768, 81)
    const vec sources = {REPEAT_16(SOURCE, 0)};
    const vec reciprocals = {FIVE_RECIPROCALS, FIVE_RECIPROCALS, FIVE_RECIPROCALS, 0};
#undef SOURCE
#undef FIVE_RECIPROCALS
    const vec spread = (vec)_mm256_shuffle_epi8(_mm256_set1_epi32((int)bytes), (__m256i)sources);
    return vec_mod3((vec)_mm256_mulhi_epu16((__m256i)(spread + spread), (__m256i)reciprocals));
}

void poly_unpack_3(poly *r, const uint8_t in[TRIT_BYTES]) {
    uint32_t bytes;
    int i = 0;
    for (; i + 4 <= TRIT_BYTES; i += 3) {
        memcpy(&bytes, in + i, sizeof bytes);
        vec_store(r->c + 5 * i, unpack_15(bytes));
    }
    memcpy(&bytes, in + TRIT_BYTES - 4, sizeof bytes);
    vec_store(r->c + 5 * i, unpack_15(bytes >> 8 * (i + 4 - TRIT_BYTES)));
    poly_truncate(r, PACKED);
}
