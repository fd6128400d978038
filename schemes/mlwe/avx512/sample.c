/* Algorithms 7 and 8 of FIPS 203, after their hashing. */
#include "common/simd/avx512.h"

#include "common/avx512/fields.h"
#include "poly.h"

_Static_assert(ETA1 <= 14 && ETA_E <= 14 && ETA2 <= 14, "eta bits must fit in a field");

/* Coefficients i to i + 31 from one field each. The ones of its upper half count as -1, which is
 * their complement less eta. */
static ALWAYS_INLINE lanes narrow_noise(const uint8_t *in, int i, int eta) {
    const lanes x = fields_unpack32(in, i / 4 * eta, NOISE_BYTES(eta), 2 * eta);
    const lanes upper_half = splat(((1 << eta) - 1) << eta);
    return lanes_sub(_mm512_popcnt_epi16(lanes_xor(x, upper_half)), splat(eta));
}

/* The same from two fields each. */
static ALWAYS_INLINE lanes wide_noise(const uint8_t *in, int i, int eta) {
    const int at = i / 4 * eta;
    const lanes x = _mm512_popcnt_epi16(fields_unpack32(in, at, NOISE_BYTES(eta), eta));
    const lanes y = _mm512_popcnt_epi16(fields_unpack32(in, at + 4 * eta, NOISE_BYTES(eta), eta));
    const lanes plus_minus = _mm512_set1_epi32(1 - 0x10000);
    return _mm512_permutex2var_epi16(_mm512_madd_epi16(x, plus_minus), (lanes)(2 * word_index()),
                                     _mm512_madd_epi16(y, plus_minus));
}

static ALWAYS_INLINE void sample_noise(poly *a, const uint8_t *in, int eta) {
    UNROLL
    for (int i = 0; i < N; i += LANES) {
        const bool one_field = 2 * eta <= MAX_FIELD_BITS;
        lanes_store(a->c + i, one_field ? narrow_noise(in, i, eta) : wide_noise(in, i, eta));
    }
}

void poly_sample_noise(poly *a, const uint8_t *in, int eta) {
    WITH_CONSTANT_ETA(eta, sample_noise, a, in);
}

/* Appends the lanes of x that `keep` names, and returns the new count. Past n they go to the slack,
 * which spares a branch that no predictor could learn. The gaps close in a register, since Zen 4
 * takes over 100 cycles to compress to memory. */
static ALWAYS_INLINE size_t append(poly *a, size_t count, lanes x, __mmask32 keep) {
    lanes_store_unaligned(a->c + (count < N ? count : N), _mm512_mask_compress_epi16(x, keep, x));
    return count + (size_t)_mm_popcnt_u32(keep);
}

static ALWAYS_INLINE __mmask32 first_lanes(int count) {
    return count < LANES ? (1U << count) - 1 : UINT32_MAX;
}

/* A vector takes two groups. */
size_t poly_sample_uniform(poly *a, size_t count, const uint8_t *in, size_t groups) {
    _Static_assert(MIN_GROUPS % 2 == 0 || MIN_GROUPS == MAX_GROUPS,
                   "a group that may be missing must have a vector to itself");
    UNROLL
    for (int i = 0; i < MAX_GROUPS; i += 2) {
        if (i < MIN_GROUPS || groups > MIN_GROUPS) {
            const int end = i + 2 <= MAX_GROUPS ? i + 2 : MAX_GROUPS;
            const int readable = end * GROUP_BYTES + GROUP_OVERREAD;
            const lanes x = fields_unpack32(in, i * GROUP_BYTES, readable, Q_BITS);
            const __mmask32 fields = first_lanes((end - i) * LANES / 2);
            count = append(a, count, x, _mm512_mask_cmplt_epu16_mask(fields, x, splat(Q)));
        }
    }
    return count;
}

size_t poly_sample_words(poly *a, size_t count, const uint8_t in[XOF_BLOCK_BYTES]) {
    UNROLL
    for (int at = 0; at < XOF_BLOCK_BYTES; at += 2 * LANES) {
        const __mmask32 words = first_lanes((XOF_BLOCK_BYTES - at) / 2);
        lanes x = _mm512_maskz_loadu_epi16(words, in + at);
        const __mmask32 keep = _mm512_mask_cmplt_epu16_mask(words, x, splat(WORD_LIMIT));
        const lanes quotient = _mm512_mulhi_epu16(x, splat(65536 / Q)); /* at most one too low */
        x = lanes_sub(x, lanes_low(quotient, splat(Q)));
        count = append(a, count, _mm512_min_epu16(x, lanes_sub(x, splat(Q))), keep);
    }
    return count;
}
