/* Noise and messages, from bytes and back. Secret indices go only to tables in registers. */
#include <string.h>

#include "avx512/vector.h"
#include "common/bytes.h"

void poly_sample_binomial(poly *a, const uint8_t in[BINOMIAL_BYTES]) {
    const word_vector pair = word_index();
    const word_vector difference = (pair & 1) - (pair >> 1 & 1);
    UNROLL
    for (int i = 0; i < N; i += LANES) {
        const lanes bits = _mm512_set1_epi64((long long)load_le64(in + i / 4));
        const lanes pairs = _mm512_multishift_epi64_epi8((lanes)(2 * word_index()), bits);
        lanes_store(a->c + i, _mm512_permutexvar_epi16(pairs, (lanes)difference));
    }
}

/* Four digits tell in which of 6^4 equal intervals a fraction lies. This moves it towards the
 * middle of its interval, at least 2^19 - 1 from both ends, so that its upper half has the same
 * digits. */
static ALWAYS_INLINE dword_vector away_from_ends(dword_vector fraction) {
    dword_vector intervals = (dword_vector)_mm512_set1_epi32(6 * 6 * 6 * 6);
    __asm__("" : "+v"(intervals)); /* or gcc multiplies by shifts and additions */
    const dword_vector within = fraction * intervals;
    return fraction + (1 << 19) - (within >> 12);
}

void poly_sample_ternary(poly *a, const uint8_t in[TERNARY_BYTES]) {
    const word_vector powers =
        (word_vector)_mm512_set1_epi64(1 | 6 << 16 | 36LL << 32 | 216LL << 48);
    const word_vector coefficient = {1, 0, 0, 0, 0, UINT16_MAX};
    for (int i = 0; i < N; i += 2 * LANES) {
        const lanes fractions = (lanes)away_from_ends((dword_vector)_mm512_loadu_si512(in + i));
        UNROLL
        for (int half = 0; half < 2; half++) {
            /* Four lanes take the upper two bytes of each fraction. */
            const byte_vector first = (byte_index() >> 3) * 4 + (uint8_t)(2 + half * LANES);
            lanes x = _mm512_permutexvar_epi8((lanes)(first + (byte_index() & 1)), fractions);
            x = _mm512_mulhi_epu16(lanes_low(x, (lanes)powers), splat(6));
            lanes_store(a->c + i + half * LANES, _mm512_permutexvar_epi16(x, (lanes)coefficient));
        }
    }
}

/* Bits b to b + 31 of a block. They are spread over the lanes at once, through an opmask. */
static ALWAYS_INLINE lanes bits_from(const uint8_t block[SEED_BYTES], int b) {
    __mmask32 bits;
    memcpy(&bits, block + b / 8, sizeof bits);
    return hide_mask(_mm512_movm_epi16(bits));
}

static ALWAYS_INLINE lanes lane_bit(lanes bits) {
    return bits;
}

static ALWAYS_INLINE lanes magnitude(lanes x) {
    return _mm512_abs_epi16(x);
}

#include "vector/message.h" /* kernel code */

void poly_to_message(uint8_t m[SEED_BYTES], const poly *a) {
    for (int b = 0; b < MESSAGE_BITS; b += LANES) {
        const __mmask32 bits = _mm512_movepi16_mask(decide(a, b));
        memcpy(m + b / 8, &bits, sizeof bits);
    }
}
