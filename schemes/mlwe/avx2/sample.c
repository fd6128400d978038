/* Algorithms 7 and 8 of FIPS 203, after their hashing. */
#include "common/avx2/fields.h"
#include "common/avx2/modular.h"
#include "common/bytes.h"
#include "common/repeat.h"
#include "poly.h"

_Static_assert(ETA1 <= 14 && ETA_E <= 14 && ETA2 <= 14, "eta bits must fit in a field");

/* Looks up each byte below 16 in a register, so that no address depends on it. */
#define LOOKUP(f, x) _mm256_shuffle_epi8(_mm256_setr_epi8(REPEAT_16(f, 0), REPEAT_16(f, 0)), x)
#define BIT_COUNT(x) (((x) & 1) + ((x) >> 1 & 1) + ((x) >> 2 & 1) + ((x) >> 3 & 1))
#define NIBBLE_NOISE(x) (BIT_COUNT((x) & 3) - BIT_COUNT((x) >> 2))

/* f of the low or the high nibble of each byte. */
#define LOW(f, x) LOOKUP(f, _mm256_and_si256(x, _mm256_set1_epi8(15)))
#define HIGH(f, x) LOW(f, _mm256_srli_epi16(x, 4))

/* With eta = 2, each nibble is one coefficient. */
static ALWAYS_INLINE void sample_nibbles(poly *a, const uint8_t *in) {
    for (int i = 0; i < N; i += 4 * LANES) {
        const __m256i x = _mm256_loadu_si256((const __m256i *)(in + i / 2));
        const __m256i even = LOW(NIBBLE_NOISE, x);
        const __m256i odd = HIGH(NIBBLE_NOISE, x);
        const __m256i low = _mm256_unpacklo_epi8(even, odd);
        const __m256i high = _mm256_unpackhi_epi8(even, odd);
        store16(a->c + i, _mm256_cvtepi8_epi16(_mm256_castsi256_si128(low)));
        store16(a->c + i + 16, _mm256_cvtepi8_epi16(_mm256_castsi256_si128(high)));
        store16(a->c + i + 32, _mm256_cvtepi8_epi16(_mm256_extracti128_si256(low, 1)));
        store16(a->c + i + 48, _mm256_cvtepi8_epi16(_mm256_extracti128_si256(high, 1)));
    }
}

/* With eta = 4, each byte is. */
static ALWAYS_INLINE void sample_bytes(poly *a, const uint8_t *in) {
    for (int i = 0; i < N; i += 2 * LANES) {
        const __m256i x = _mm256_loadu_si256((const __m256i *)(in + i));
        const __m256i noise = _mm256_sub_epi8(LOW(BIT_COUNT, x), HIGH(BIT_COUNT, x));
        store16(a->c + i, _mm256_cvtepi8_epi16(_mm256_castsi256_si128(noise)));
        store16(a->c + i + LANES, _mm256_cvtepi8_epi16(_mm256_extracti128_si256(noise, 1)));
    }
}

/* Coefficients i to i + 7 in 32 bits each. Both halves of a coefficient are fields of their own. */
static ALWAYS_INLINE __m256i wide_noise(const uint8_t *in, int i, int eta) {
    const __m256i x = fields_unpack16(in, i / 4 * eta, NOISE_BYTES(eta), eta);
    const __m256i counts = _mm256_add_epi8(LOW(BIT_COUNT, x), HIGH(BIT_COUNT, x));
    const __m256i signs = _mm256_set1_epi32(-0x10000 + 0x0101); /* the bytes 1, 1, -1, -1 */
    return _mm256_madd_epi16(_mm256_maddubs_epi16(counts, signs), splat(1));
}

static ALWAYS_INLINE void sample_wide(poly *a, const uint8_t *in, int eta) {
    UNROLL
    for (int i = 0; i < N; i += LANES) {
        const __m256i both = _mm256_packs_epi32(wide_noise(in, i, eta), wide_noise(in, i + 8, eta));
        store16(a->c + i, _mm256_permute4x64_epi64(both, 0xD8));
    }
}

/* For eta <= 4. */
static ALWAYS_INLINE void sample_narrow(poly *a, const uint8_t *in, int eta) {
    UNROLL
    for (int i = 0; i < N; i += LANES) {
        const __m256i x = fields_unpack16(in, i / 4 * eta, NOISE_BYTES(eta), 2 * eta);
        const __m256i plus = LOOKUP(BIT_COUNT, _mm256_and_si256(x, splat((1 << eta) - 1)));
        const __m256i minus = LOOKUP(BIT_COUNT, _mm256_srli_epi16(x, eta));
        store16(a->c + i, _mm256_sub_epi16(plus, minus));
    }
}

static ALWAYS_INLINE void sample_noise(poly *a, const uint8_t *in, int eta) {
    if (eta == 2) {
        sample_nibbles(a, in);
    } else if (eta == 4) {
        sample_bytes(a, in);
    } else if (eta > 4) {
        sample_wide(a, in, eta);
    } else {
        sample_narrow(a, in, eta);
    }
}

void poly_sample_noise(poly *a, const uint8_t *in, int eta) {
    WITH_CONSTANT_ETA(eta, sample_noise, a, in);
}

/* Entry m lists, from its low byte up, the offsets 2i of the lanes i whose bit is set in m. */
#define PREPEND(m, i, rest)                                                                        \
    ((rest) << 8 * ((m) >> (i) & 1) | (uint64_t)(2 * (i) * ((m) >> (i) & 1)))
#define PREPEND_4(m, i, rest)                                                                      \
    PREPEND(m, i, PREPEND(m, (i) + 1, PREPEND(m, (i) + 2, PREPEND(m, (i) + 3, rest))))
#define KEPT_LANES(m) PREPEND_4(m, 0, PREPEND_4(m, 4, (uint64_t)0))
static const uint64_t KEPT[256] = {REPEAT_256(KEPT_LANES, 0)};

/* Appends the lanes of x that are set in `keep`, and returns the new count. */
static ALWAYS_INLINE unsigned append(poly *a, unsigned count, __m256i x, __m256i keep) {
    const uint32_t mask = (uint32_t)_mm256_movemask_epi8(_mm256_packs_epi16(keep, keep));
    const uint32_t low = mask & 0xFF;
    const uint32_t high = mask >> 24;

    const __m256i offsets = _mm256_set_m128i(_mm_loadl_epi64((const __m128i *)&KEPT[high]),
                                             _mm_loadl_epi64((const __m128i *)&KEPT[low]));
    const __m256i order = _mm256_add_epi16(_mm256_unpacklo_epi8(offsets, offsets), splat(0x100));
    const __m256i kept = _mm256_shuffle_epi8(x, order);

    _mm_storeu_si128((__m128i *)(a->c + count), _mm256_castsi256_si128(kept));
    count += (unsigned)_mm_popcnt_u32(low);
    _mm_storeu_si128((__m128i *)(a->c + count), _mm256_extracti128_si256(kept, 1));
    return count + (unsigned)_mm_popcnt_u32(high);
}

unsigned poly_sample_uniform(poly *a, unsigned count, const uint8_t *in, unsigned groups) {
    for (; groups > 0 && count < N; groups--, in += GROUP_BYTES) {
        const __m256i x = fields_unpack16(in, 0, GROUP_BYTES + GROUP_OVERREAD, Q_BITS);
        count = append(a, count, x, _mm256_cmpgt_epi16(splat(Q), x));
    }
    return count;
}

static ALWAYS_INLINE unsigned append_words(poly *a, unsigned count, __m256i x) {
    const __m256i keep = _mm256_cmpeq_epi16(_mm256_min_epu16(x, splat(WORD_LIMIT - 1)), x);
    const __m256i quotient = _mm256_mulhi_epu16(x, splat(65536 / Q)); /* at most one too low */
    x = _mm256_sub_epi16(x, _mm256_mullo_epi16(quotient, splat(Q)));
    return append(a, count, _mm256_min_epu16(x, _mm256_sub_epi16(x, splat(Q))), keep);
}

unsigned poly_sample_words(poly *a, unsigned count, const uint8_t in[WORD_BLOCK_BYTES]) {
    enum { TAIL = WORD_BLOCK_BYTES - 8 };
    _Static_assert(TAIL % sizeof(__m256i) == 0, "a block must be whole vectors and four words");
    for (size_t i = 0; i < TAIL && count < N; i += sizeof(__m256i)) {
        count = append_words(a, count, _mm256_loadu_si256((const __m256i *)(in + i)));
    }
    if (count < N) { /* the filling is rejected */
        count =
            append_words(a, count, _mm256_setr_epi64x((int64_t)load_le64(in + TAIL), -1, -1, -1));
    }
    return count;
}
