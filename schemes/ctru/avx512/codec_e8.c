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

#include "e8.h" /* kernel code */

#define CODEWORD(nibble) ((char)E8_CODEWORD((unsigned)(nibble)))

/* 32 octets at a time. The table of codewords is in a register. */
void poly_e8_encode(poly *a, const uint8_t m[MESSAGE_BYTES]) {
    const __m256i table = _mm256_setr_epi8(REPEAT_16(CODEWORD, 0), REPEAT_16(CODEWORD, 0));
    const lanes to_sign = (lanes)(15 - (word_index() & 7));
    for (int i = 0; i < VECTORS; i += 8) {
        const __m256i bytes = _mm256_cvtepu8_epi16(_mm_loadu_si128((const __m128i *)(m + 2 * i)));
        const __m256i nibbles = (bytes | _mm256_slli_epi16(bytes, 4)) & _mm256_set1_epi8(15);
        const lanes codewords = _mm512_zextsi256_si512(_mm256_shuffle_epi8(table, nibbles));
        UNROLL
        for (int j = 0; j < 8; j++) {
            const byte_vector octet = (byte_index() >> 4) + (uint8_t)(4 * j);
            const lanes spread = _mm512_permutexvar_epi8((lanes)octet, codewords);
            WRITE(a)[i + j] = lanes_negative(_mm512_sllv_epi16(spread, to_sign));
        }
    }
}

/* Likewise. The transposition puts octet i in lane 8 (i mod 4) + i / 4. */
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
