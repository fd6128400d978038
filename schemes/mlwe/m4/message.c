/* Adding the message and taking it out again, after Algorithm 12 of Shen, He, Liang, Wang and Zhao,
 * "OSKR/OKAI": smuad joins a bit to a coefficient, and one mla both divides by q and rounds.
 *
 * x TURN is x / q as a 32-bit fraction, off by at most |x| / 2. Rounded to d bits, x / q is at
 * least 2^(31 - d) / q from the next boundary, so the result is exact while |x| q 2^d < 2^32. */
#include "message.h"
#include "common/ct.h"
#include "common/fields.h"
#include "m4/arithmetic.h"

#define TURN ((uint32_t)(((1ULL << 32) + Q / 2) / Q))

_Static_assert(DM == 1 && !PARAM_SUBTRACT_MESSAGE, "m4 adds one message bit to a coefficient");
_Static_assert(DV >= 2 && 2ULL * Q * Q << DV < 1ULL << 32, "m4 needs dv > 1 and 2^dv q^2 < 2^31");

enum { HALF_Q = (Q + 1) / 2 };

/* For |x| < 2q. */
static ALWAYS_INLINE uint32_t compress(int32_t x, int d) {
    return ((uint32_t)x * TURN + (1U << (31 - d))) >> (32 - d);
}

/* Bits i and i + 1 of a byte. */
static ALWAYS_INLINE pair two_bits(uint32_t byte, int i) {
    return (pair)((byte * 0x8001) >> i & 0x00010001);
}

void poly_from_message(poly *a, const uint8_t m[MESSAGE_BYTES]) {
    for (int i = 0; i < N; i += 2) {
        ((pair *)a->c)[i / 2] = (pair)ct_barrier((uint32_t)two_bits(m[i / 8], i % 8)) * HALF_Q;
    }
}

void poly_compress_with_message(uint8_t out[V_BYTES], const poly *a,
                                const uint8_t m[MESSAGE_BYTES]) {
    const pair weights = 1 << 16 | HALF_Q;
    const pair *s = (const pair *)a->c;
    for (int i = 0; i < MESSAGE_BYTES; i++, out += DV) {
        int16_t v[8];
        UNROLL
        for (int j = 0; j < 8; j += 2, s++) {
            const pair bits = two_bits(m[i], j);
            v[j] = (int16_t)compress(__smuad(bottoms(bits, *s), weights), DV);
            v[j + 1] = (int16_t)compress(__smuad(tops(bits, *s), weights), DV);
        }
        fields_pack8(out, v, DV);
    }
}

/* In equation 8, v / 2^dv is an exact fraction. A tie needs sigma = 0, which has no error. */
static ALWAYS_INLINE uint32_t decode(int16_t v, int16_t sigma, bool twice) {
    return twice ? compress(mod_decompress(v, DV, Q) - sigma, 1)
                 : (((uint32_t)v << (32 - DV)) - (uint32_t)sigma * TURN + (1U << 30)) >> 31;
}

static ALWAYS_INLINE void decode_all(uint8_t *m, const uint8_t *in, const poly *sigma, bool twice) {
    for (int i = 0; i < MESSAGE_BYTES; i++, in += DV) {
        int16_t v[8];
        uint32_t byte = 0;
        fields_unpack8(v, in, DV);
        UNROLL
        for (int j = 0; j < 8; j++) {
            byte |= decode(v[j], sigma->c[8 * i + j], twice) << j;
        }
        m[i] = (uint8_t)byte;
    }
}

void poly_two_roundings(uint8_t m[MESSAGE_BYTES], const uint8_t v[V_BYTES], const poly *sigma) {
    decode_all(m, v, sigma, true);
}

void poly_one_rounding(uint8_t m[MESSAGE_BYTES], const uint8_t v[V_BYTES], const poly *sigma) {
    decode_all(m, v, sigma, false);
}
