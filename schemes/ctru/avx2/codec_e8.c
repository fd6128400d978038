/* The byte formats of CTRU and CNTR. */
#include "avx2/nibbles.h"
#include "avx2/transpose.h"

#include "vector/packing.h" /* kernel code */

#define BIT_COUNT(x) (((x) & 1) + ((x) >> 1 & 1) + ((x) >> 2 & 1) + ((x) >> 3 & 1))
#define NIBBLE_NOISE(x) (BIT_COUNT((x) & 3) - BIT_COUNT((x) >> 2))

/* The first eta bits go to the low byte and the others to the high byte. */
static inline lanes binomial(lanes field) {
    enum { LOW = (1 << ETA) - 1 };
    const lanes up = lanes_shift_left(field, 8 - ETA);
    lanes counts;
    if (ETA <= 4) {
        counts = LOOKUP(BIT_COUNT, lanes_and(_mm256_or_si256(field, up), splat(0x101 * LOW)));
    } else {
        const lanes x = lanes_xor(lanes_and(field, splat(LOW)), lanes_and(up, splat(0xFF00)));
        counts = lanes_add(LOOKUP(BIT_COUNT, lanes_and(x, splat(0x0F0F))),
                           LOOKUP(BIT_COUNT, lanes_and(lanes_shift_right(x, 4), splat(0x0F0F))));
    }
    return _mm256_maddubs_epi16(counts, splat(0xFF01));
}

void poly_sample(poly *a, const uint8_t in[NOISE_BYTES]) {
    if (ETA > 2) {
        unpack(a, in, 2 * ETA, binomial);
        return;
    }
    for (int i = 0; i < VECTORS; i++) {
        WRITE(a)[i] = MAP_NIBBLES(NIBBLE_NOISE, in + 8 * i);
    }
}

#ifndef PARAM_ECC_NONE

#include "e8.h" /* kernel code */

#define CODEWORD(nibble) ((char)E8_CODEWORD((unsigned)(nibble)))

void poly_e8_encode(poly *a, const uint8_t m[MESSAGE_BYTES]) {
    const lanes coordinate =
        _mm256_broadcastsi128_si256(_mm_setr_epi16(1, 2, 4, 8, 16, 32, 64, 128));
    for (int i = 0; i < MESSAGE_BYTES; i += 16) {
        /* The low nibbles of 16 bytes in the low half, and their high nibbles in the other. */
        lanes x = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)(m + i)));
        x = lanes_and(_mm256_srlv_epi64(x, _mm256_setr_epi64x(0, 0, 4, 4)), splat(0x0F0F));
        x = LOOKUP(CODEWORD, x);
        UNROLL
        for (int j = 0; j < 16; j++) {
            const lanes words = _mm256_shuffle_epi8(x, splat(0));
            WRITE(a)[i + j] = _mm256_cmpeq_epi16(lanes_and(words, coordinate), coordinate);
            x = _mm256_bsrli_epi128(x, 1);
        }
    }
}

/* Sixteen octets at a time: the even ones in the low half, and the odd ones in the high half. */
void poly_e8_decode(uint8_t m[MESSAGE_BYTES], const poly *a) {
    for (int i = 0; i < MESSAGE_BYTES; i += 8) {
        lanes v[8];
        UNROLL
        for (int j = 0; j < 8; j++) {
            v[j] = READ(a)[i + j];
        }
        transpose8(v);
        const lanes nibbles = e8_decode(v);
        const __m128i bytes = _mm_or_si128(_mm256_castsi256_si128(nibbles),
                                           _mm_slli_epi16(_mm256_extracti128_si256(nibbles, 1), 4));
        _mm_storel_epi64((__m128i *)(m + i), _mm_packus_epi16(bytes, bytes));
    }
}

#endif
