/* Algorithms 7 and 8 of FIPS 203, after their hashing. */
#include "common/avx2/fields.h"
#include "common/avx2/modular.h"
#include "common/repeat.h"
#include "poly.h"

_Static_assert(ETA1 <= 4 && ETA_E <= 4 && ETA2 <= 4, "the bit count takes at most 4 bits");

/* Looks up each byte below 16 in a register, so that no address depends on it. */
#define LOOKUP(f, x) _mm256_shuffle_epi8(_mm256_setr_epi8(REPEAT_16(f, 0), REPEAT_16(f, 0)), x)
#define BIT_COUNT(x) (((x) & 1) + ((x) >> 1 & 1) + ((x) >> 2 & 1) + ((x) >> 3 & 1))
#define NIBBLE_NOISE(x) (BIT_COUNT((x) & 3) - BIT_COUNT((x) >> 2))

/* With eta = 2, each nibble is one coefficient. */
static ALWAYS_INLINE void sample_nibbles(poly *a, const uint8_t *in) {
    const __m256i nibble = _mm256_set1_epi8(15);
    for (int i = 0; i < N; i += 4 * LANES) {
        const __m256i x = _mm256_loadu_si256((const __m256i *)(in + i / 2));
        const __m256i even = LOOKUP(NIBBLE_NOISE, _mm256_and_si256(x, nibble));
        const __m256i odd = LOOKUP(NIBBLE_NOISE, _mm256_and_si256(_mm256_srli_epi16(x, 4), nibble));
        const __m256i low = _mm256_unpacklo_epi8(even, odd);
        const __m256i high = _mm256_unpackhi_epi8(even, odd);
        store16(a->c + i, _mm256_cvtepi8_epi16(_mm256_castsi256_si128(low)));
        store16(a->c + i + 16, _mm256_cvtepi8_epi16(_mm256_castsi256_si128(high)));
        store16(a->c + i + 32, _mm256_cvtepi8_epi16(_mm256_extracti128_si256(low, 1)));
        store16(a->c + i + 48, _mm256_cvtepi8_epi16(_mm256_extracti128_si256(high, 1)));
    }
}

static ALWAYS_INLINE void sample_noise(poly *a, const uint8_t *in, int eta) {
    if (eta == 2) {
        sample_nibbles(a, in);
        return;
    }
    UNROLL
    for (int i = 0; i < N; i += LANES) {
        const __m256i x = fields_unpack16(in, i / 4 * eta, NOISE_BYTES(eta), 2 * eta);
        const __m256i plus = LOOKUP(BIT_COUNT, _mm256_and_si256(x, splat((1 << eta) - 1)));
        const __m256i minus = LOOKUP(BIT_COUNT, _mm256_srli_epi16(x, eta));
        store16(a->c + i, _mm256_sub_epi16(plus, minus));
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

unsigned poly_sample_uniform(poly *a, unsigned count, const uint8_t *in, unsigned groups) {
    for (; groups > 0 && count < N; groups--, in += GROUP_BYTES) {
        const __m256i x = fields_unpack16(in, 0, GROUP_BYTES + GROUP_OVERREAD, Q_BITS);
        const __m256i below = _mm256_cmpgt_epi16(splat(Q), x);
        const uint32_t mask = (uint32_t)_mm256_movemask_epi8(_mm256_packs_epi16(below, below));
        const uint32_t low = mask & 0xFF;
        const uint32_t high = mask >> 24;

        const __m256i offsets = _mm256_set_m128i(_mm_loadl_epi64((const __m128i *)&KEPT[high]),
                                                 _mm_loadl_epi64((const __m128i *)&KEPT[low]));
        const __m256i order =
            _mm256_add_epi16(_mm256_unpacklo_epi8(offsets, offsets), splat(0x100));
        const __m256i kept = _mm256_shuffle_epi8(x, order);

        _mm_storeu_si128((__m128i *)(a->c + count), _mm256_castsi256_si128(kept));
        count += (unsigned)_mm_popcnt_u32(low);
        _mm_storeu_si128((__m128i *)(a->c + count), _mm256_extracti128_si256(kept, 1));
        count += (unsigned)_mm_popcnt_u32(high);
    }
    return count;
}
