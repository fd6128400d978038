/* The byte formats of CTRU and CNTR. */
#include "avx512/nibbles.h"
#include "avx512/transpose.h"

#include "vector/packing.h" /* kernel code */

#define NIBBLE_NOISE(x) (((x) & 1) + ((x) >> 1 & 1) - ((x) >> 2 & 1) - ((x) >> 3))

/* The ones among the first eta bits, less those among the others. That is eta less than all ones
 * once the others are inverted. */
static inline lanes binomial(lanes field) {
    const lanes inverted = lanes_xor(field, splat(((1 << ETA) - 1) << ETA));
    return lanes_sub(_mm512_popcnt_epi16(inverted), splat(ETA));
}

void poly_sample(poly *a, const uint8_t in[NOISE_BYTES]) {
    if (ETA == 2) {
        map_nibbles(a, in, NIBBLE_TABLE(NIBBLE_NOISE));
    } else {
        unpack(a, in, 2 * ETA, binomial);
    }
}

#ifndef PARAM_ECC_NONE

#include <string.h>

#include "e8.h" /* kernel code */

/* The bits of a byte whose parity is coordinate i of its two codewords, in both bytes of a lane. */
#define PARITY_BIT(bit, i) ((E8_CODEWORD(1U << (bit)) >> (i) % 8 & 1) << (bit))
#define PARITY_BITS(i)                                                                             \
    (0x101 * (PARITY_BIT(0, i) | PARITY_BIT(1, i) | PARITY_BIT(2, i) | PARITY_BIT(3, i))           \
     << (i) / 8 % 2 * 4)

/* GFNI multiplies each byte by a matrix of bits. If all rows of that are one byte of the message,
 * the product is a parity in all eight bits, and so a mask. */
void poly_e8_encode(poly *a, const uint8_t m[MESSAGE_BYTES]) {
    const word_vector parity_bits = {REPEAT_32(PARITY_BITS, 0)};
    for (int i = 0; i < VECTORS; i += 2) {
        int32_t bytes;
        memcpy(&bytes, m + 2 * i, sizeof bytes);
        UNROLL
        for (int j = 0; j < 2; j++) {
            const byte_vector byte = (byte_index() >> 5) + (uint8_t)(2 * j);
            const lanes matrices = _mm512_shuffle_epi8(_mm512_set1_epi32(bytes), (lanes)byte);
            WRITE(a)[i + j] = _mm512_gf2p8affine_epi64_epi8((lanes)parity_bits, matrices, 0);
        }
    }
}

/* 32 octets at a time. The transposition puts octet i in lane 8 (i mod 4) + i / 4. */
void poly_e8_decode(uint8_t m[MESSAGE_BYTES], const poly *a) {
    const byte_vector octet = byte_index() & 31;
    const byte_vector low_byte = 16 * (octet & 3) + 2 * (octet >> 2);
    for (int i = 0; i < VECTORS; i += 8) {
        lanes v[8];
        copy_vectors(v, 1, READ(a) + i, 1, 8);
        transpose8(v);
        const lanes nibbles = _mm512_permutexvar_epi8((lanes)low_byte, e8_decode(v));
        const __m256i bytes =
            _mm256_maddubs_epi16(_mm512_castsi512_si256(nibbles), _mm256_set1_epi16(0x1001));
        _mm_storeu_si128((__m128i *)(m + 2 * i), _mm256_cvtepi16_epi8(bytes));
    }
}

#endif
