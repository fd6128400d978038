/* Round 3's Fixed_Type: digits shuffled by sorting them under random keys. */
#include "common/simd/avx512.h"

#include "common/ct.h"
#include "poly.h"
#include "vector.h"

typedef __m512i keys;

#include "vector/network.h" /* kernel code */

static ALWAYS_INLINE void order(__m512i *low, __m512i *high) {
    const __m512i least = _mm512_min_epi32(*low, *high);
    *high = _mm512_max_epi32(*low, *high);
    *low = least;
}

static ALWAYS_INLINE __m512i reversed(__m512i x) {
    return _mm512_permutexvar_epi32((__m512i)(dword_index() ^ 15), x);
}

/* The perfect shuffle of 32 words, which rotates the five bits of their positions. */
static ALWAYS_INLINE void zip(__m512i *a, __m512i *b) {
    const dword_vector sources = (dword_index() >> 1) + (dword_index() & 1) * KEY_LANES;
    const __m512i low = _mm512_permutex2var_epi32(*a, (__m512i)sources, *b);
    *b = _mm512_permutex2var_epi32(*a, (__m512i)(sources + KEY_LANES / 2), *b);
    *a = low;
}

/* Two vectors at a time, so that no lane idles. */
static ALWAYS_INLINE void order_lanes(__m512i x[BLOCK]) {
    UNROLL
    for (int stage = 0; stage < 5; stage++) {
        UNROLL
        for (int i = 0; i < BLOCK; i += 2) {
            zip(&x[i], &x[i + 1]);
            if (stage < 4) {
                order(&x[i], &x[i + 1]);
            }
        }
    }
}

static ALWAYS_INLINE void transpose(__m512i x[BLOCK]) {
    UNROLL
    for (int shift = 1; shift <= 3; shift++) {
        const int d = BLOCK >> shift;
        UNROLL
        for (int i = 0; i < BLOCK; i++) {
            if ((i & d) == 0) {
                zip(&x[i], &x[i + d]);
            }
        }
    }
    UNROLL
    for (int i = 0; i < BLOCK; i++) {
        x[i] = _mm512_permutexvar_epi32((__m512i)(dword_index() ^ (dword_index() >> 3) * 7), x[i]);
    }
}

/* Words 16 i to 16 i + 15. Key j of those starts 2 j bits before 32-bit word j of their bytes. */
static ALWAYS_INLINE __m512i tagged_keys(const uint8_t *bytes, int i) {
    const __m512i loaded = _mm512_loadu_si512(bytes + 2 * SORT_KEY_BITS * i);
    const __m512i previous = _mm512_alignr_epi32(loaded, loaded, KEY_LANES - 1);
    const dword_vector fields =
        (dword_vector)_mm512_shldv_epi32(loaded, previous, (__m512i)(2 * dword_index()));
    const dword_vector place = dword_index() + (uint32_t)(KEY_LANES * i);
    const dword_vector digits = (dword_vector)(((place < WEIGHT) & 2) + (place < WEIGHT / 2));
    return lanes_select((__m512i)(place < COUNT), (__m512i)(fields << 2 | digits),
                        _mm512_set1_epi32(INT32_MAX));
}

void poly_sample_fixed(poly *r, const uint8_t bytes[FIXED_BYTES + SAMPLE_SLACK]) {
    __m512i words[VECTORS];
    for (int i = 0; i < VECTORS; i++) {
        words[i] = KEY_LANES * i < COUNT ? tagged_keys(bytes, i) : _mm512_set1_epi32(INT32_MAX);
    }
    sort(words);
    for (int i = 0; KEY_LANES * i < COUNT; i += 2) {
        const __m512i low_halves =
            _mm512_permutex2var_epi16(words[i], (__m512i)(2 * word_index()), words[i + 1]);
        vec_store(r->c + KEY_LANES * i, vec_mod3((vec)low_halves & 3));
    }
    poly_truncate(r, COUNT);
    ct_wipe(words, sizeof words);
}
