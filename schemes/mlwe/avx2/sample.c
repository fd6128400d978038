/* Algorithms 7 and 8 of FIPS 203, after their hashing. */
#include "common/avx2/fields.h"
#include "common/bytes.h"
#include "common/repeat.h"
#include "common/simd/avx2.h"
#include "poly.h"
#include "vector/kept.h"

_Static_assert(ETA1 <= 14 && ETA_E <= 14 && ETA2 <= 14, "eta bits must fit in a field");

/* Looks up each byte below 16 in a register, so that no address depends on it. */
#define LOOKUP(f, x) _mm256_shuffle_epi8(_mm256_setr_epi8(REPEAT_16(f, 0), REPEAT_16(f, 0)), x)
#define BIT_COUNT(x) (((x) & 1) + ((x) >> 1 & 1) + ((x) >> 2 & 1) + ((x) >> 3 & 1))
#define NIBBLE_NOISE(x) (BIT_COUNT((x) & 3) - BIT_COUNT((x) >> 2))

/* f of the low or the high nibble of each byte. */
#define LOW(f, x) LOOKUP(f, _mm256_and_si256(x, _mm256_set1_epi8(15)))
#define HIGH(f, x) LOW(f, lanes_shift_right(x, 4))

/* With eta = 2, each nibble is one coefficient. */
static ALWAYS_INLINE void sample_nibbles(poly *a, const uint8_t *in) {
    for (int i = 0; i < N; i += 4 * LANES) {
        const __m256i x = _mm256_loadu_si256((const __m256i *)(in + i / 2));
        const __m256i even = LOW(NIBBLE_NOISE, x);
        const __m256i odd = HIGH(NIBBLE_NOISE, x);
        const __m256i low = _mm256_unpacklo_epi8(even, odd);
        const __m256i high = _mm256_unpackhi_epi8(even, odd);
        lanes_store(a->c + i, _mm256_cvtepi8_epi16(_mm256_castsi256_si128(low)));
        lanes_store(a->c + i + 16, _mm256_cvtepi8_epi16(_mm256_castsi256_si128(high)));
        lanes_store(a->c + i + 32, _mm256_cvtepi8_epi16(_mm256_extracti128_si256(low, 1)));
        lanes_store(a->c + i + 48, _mm256_cvtepi8_epi16(_mm256_extracti128_si256(high, 1)));
    }
}

/* With eta = 4, each byte is. */
static ALWAYS_INLINE void sample_bytes(poly *a, const uint8_t *in) {
    for (int i = 0; i < N; i += 2 * LANES) {
        const __m256i x = _mm256_loadu_si256((const __m256i *)(in + i));
        const __m256i noise = _mm256_sub_epi8(LOW(BIT_COUNT, x), HIGH(BIT_COUNT, x));
        lanes_store(a->c + i, _mm256_cvtepi8_epi16(_mm256_castsi256_si128(noise)));
        lanes_store(a->c + i + LANES, _mm256_cvtepi8_epi16(_mm256_extracti128_si256(noise, 1)));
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
        lanes_store(a->c + i, _mm256_permute4x64_epi64(both, 0xD8));
    }
}

/* For eta <= 4. */
static ALWAYS_INLINE void sample_narrow(poly *a, const uint8_t *in, int eta) {
    UNROLL
    for (int i = 0; i < N; i += LANES) {
        const __m256i x = fields_unpack16(in, i / 4 * eta, NOISE_BYTES(eta), 2 * eta);
        const __m256i plus = LOOKUP(BIT_COUNT, _mm256_and_si256(x, splat((1 << eta) - 1)));
        const __m256i minus = LOOKUP(BIT_COUNT, lanes_shift_right(x, eta));
        lanes_store(a->c + i, lanes_sub(plus, minus));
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

/* Appends the lanes of x that are negative in `keep`, and returns the new count. */
static ALWAYS_INLINE size_t append(poly *a, size_t count, __m256i x, __m256i keep) {
    /* The signs land in bits 0 to 7 and 16 to 23. Times 16, they are offsets into KEPT. */
    const size_t signs =
        (uint32_t)_mm256_movemask_epi8(_mm256_packs_epi16(keep, _mm256_setzero_si256()));
    const size_t low = (signs & 0xFF) << 4;
    const size_t high = signs >> 12;
    const char *table = (const char *)KEPT;
    const __m256i kept = _mm256_shuffle_epi8(
        x, _mm256_loadu2_m128i((const __m128i *)(table + high), (const __m128i *)(table + low)));

    _mm_storeu_si128((__m128i *)(a->c + count), _mm256_castsi256_si128(kept));
    count += (size_t)_mm_popcnt_u64(low);
    _mm_storeu_si128((__m128i *)(a->c + count), _mm256_extracti128_si256(kept, 1));
    return count + (size_t)_mm_popcnt_u64(high);
}

size_t poly_sample_uniform(poly *a, size_t count, const uint8_t *in, size_t groups) {
    UNROLL
    for (size_t i = 0; i < MAX_GROUPS; i++, in += GROUP_BYTES) {
        if ((i >= MIN_GROUPS && i >= groups) || count >= N) {
            break;
        }
        const __m256i x = fields_unpack16(in, 0, GROUP_BYTES + GROUP_OVERREAD, Q_BITS);
        count = append(a, count, x, lanes_sub(x, splat(Q)));
    }
    return count;
}

static ALWAYS_INLINE size_t append_words(poly *a, size_t count, __m256i x) {
    const __m256i keep = _mm256_cmpeq_epi16(_mm256_min_epu16(x, splat(WORD_LIMIT - 1)), x);
    const __m256i quotient = _mm256_mulhi_epu16(x, splat(65536 / Q)); /* at most one too low */
    x = lanes_sub(x, lanes_low(quotient, splat(Q)));
    return append(a, count, _mm256_min_epu16(x, lanes_sub(x, splat(Q))), keep);
}

size_t poly_sample_words(poly *a, size_t count, const uint8_t in[XOF_BLOCK_BYTES]) {
    enum { TAIL = XOF_BLOCK_BYTES - 8 };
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
