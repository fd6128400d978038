/* Round 3's Fixed_Type: digits shuffled by sorting them under random keys. */
#include "common/simd/avx2.h"

#include "common/ct.h"
#include "poly.h"
#include "vector.h"

typedef __m256i keys;

#include "vector/network.h" /* kernel code */

static ALWAYS_INLINE void order(__m256i *low, __m256i *high) {
    const __m256i least = _mm256_min_epi32(*low, *high);
    *high = _mm256_max_epi32(*low, *high);
    *low = least;
}

static ALWAYS_INLINE __m256i reversed(__m256i x) {
    return _mm256_permutevar8x32_epi32(x, _mm256_setr_epi32(7, 6, 5, 4, 3, 2, 1, 0));
}

static ALWAYS_INLINE void exchange_halves(__m256i *a, __m256i *b) {
    const __m256i low = _mm256_permute2x128_si256(*a, *b, 0x20);
    *b = _mm256_permute2x128_si256(*a, *b, 0x31);
    *a = low;
}

static ALWAYS_INLINE void zip(__m256i *a, __m256i *b) {
    const __m256i low = _mm256_unpacklo_epi32(*a, *b);
    *b = _mm256_unpackhi_epi32(*a, *b);
    *a = low;
}

/* Two vectors at a time, so that no lane idles. */
static ALWAYS_INLINE void order_lanes(__m256i x[BLOCK]) {
    UNROLL
    for (int i = 0; i < BLOCK; i += 2) {
        exchange_halves(&x[i], &x[i + 1]);
        order(&x[i], &x[i + 1]);
        zip(&x[i], &x[i + 1]);
        order(&x[i], &x[i + 1]);
        zip(&x[i], &x[i + 1]);
        order(&x[i], &x[i + 1]);
        zip(&x[i], &x[i + 1]);
        exchange_halves(&x[i], &x[i + 1]);
    }
}

static ALWAYS_INLINE void transpose(__m256i x[BLOCK]) {
    UNROLL
    for (int d = 2; d > 0; d--) {
        UNROLL
        for (int i = 0; i < BLOCK; i++) {
            if ((i & d) == 0) {
                zip(&x[i], &x[i + d]);
            }
        }
    }
    UNROLL
    for (int i = 0; i < BLOCK / 2; i++) {
        exchange_halves(&x[i], &x[i + BLOCK / 2]);
    }
}

/* Words 8 i to 8 i + 7. Key j of the eight starts 2 j bits before 32-bit word j of their bytes. */
static ALWAYS_INLINE __m256i tagged_keys(const uint8_t *bytes, int i) {
    const __m256i lane = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    const __m256i twice = _mm256_add_epi32(lane, lane);
    const __m256i loaded = load256(bytes + SORT_KEY_BITS * i);
    const __m256i previous =
        _mm256_permutevar8x32_epi32(loaded, _mm256_setr_epi32(0, 0, 1, 2, 3, 4, 5, 6));
    const __m256i fields =
        _mm256_sllv_epi32(loaded, twice) |
        _mm256_srlv_epi32(previous, _mm256_sub_epi32(_mm256_set1_epi32(32), twice));
#define BEFORE(limit) _mm256_cmpgt_epi32(_mm256_set1_epi32((limit) - 8 * i), lane)
    const __m256i digits =
        _mm256_add_epi32(BEFORE(WEIGHT) & _mm256_set1_epi32(2), BEFORE(WEIGHT / 2));
    return _mm256_blendv_epi8(_mm256_set1_epi32(INT32_MAX), _mm256_slli_epi32(fields, 2) | digits,
                              BEFORE(COUNT));
#undef BEFORE
}

void poly_sample_fixed(poly *r, const uint8_t bytes[FIXED_BYTES + SAMPLE_SLACK]) {
    __m256i words[VECTORS];
    for (int i = 0; i < VECTORS; i++) {
        words[i] = 8 * i < COUNT ? tagged_keys(bytes, i) : _mm256_set1_epi32(INT32_MAX);
    }
    sort(words);
    for (int i = 0; 8 * i < COUNT; i += 2) {
        const __m256i three = _mm256_set1_epi32(3);
        const __m256i digits = _mm256_packs_epi32(words[i] & three, words[i + 1] & three);
        vec_store(r->c + 8 * i, vec_mod3((vec)_mm256_permute4x64_epi64(digits, 0xD8)));
    }
    poly_truncate(r, COUNT);
    ct_wipe(words, sizeof words);
}
