#include "common/simd/avx512.h"

#include "poly.h"
#include "vector.h"
#include "vector/packing.h" /* kernel code */

/* Twelve bytes from sixty coefficients: each gets 32 bits, and vpdpbusd adds up its five terms. */
static ALWAYS_INLINE void pack_60(uint8_t *out, const uint16_t *c) {
    const __m512i trits = _mm512_packs_epi16((__m512i)vec_load(c), (__m512i)vec_load(c + WIDTH));
    const __m512i digits = _mm512_min_epu8(trits, _mm512_set1_epi8(2));
    __m512i sums = _mm512_setzero_si512();
    UNROLL
    for (uint8_t first = 0; first < 5; first += 4) {
        const byte_vector i = (byte_index() >> 2) * 5 + (byte_index() & 3) + first;
        const byte_vector packed_at = (i & 24) * 2 + (i >> 5 & 1) * 8 + (i & 7);
        const __m512i powers = _mm512_set1_epi32(first == 0 ? 0x1B090301 : 81);
        sums =
            _mm512_dpbusd_epi32(sums, _mm512_permutexvar_epi8((__m512i)packed_at, digits), powers);
    }
    const __m512i bytes = _mm512_permutexvar_epi8((__m512i)(byte_index() * 4), sums);
    _mm_mask_storeu_epi8(out, 0xFFF, _mm512_castsi512_si128(bytes));
}

void poly_pack_3(uint8_t out[TRIT_BYTES], const poly *a) {
    enum { FULL = TRIT_BYTES - 12 };
    for (int i = 0; i < FULL; i += 12) {
        pack_60(out + i, a->c + 5 * i);
    }
    pack_60(out + FULL, a->c + 5 * FULL); /* may repeat some */
}

/* Five vectors from 32 bytes. Digit j is floor(byte / 3^j) modulo 3. The byte is doubled so that
 * 2^15 / 3^j, rounded up, fits a lane. */
void poly_unpack_3(poly *r, const uint8_t in[TRIT_BYTES]) {
    const word_vector reciprocals = {32768, CEILING(32768, 3), CEILING(32768, 9),
                                     CEILING(32768, 27), CEILING(32768, 81)};
    UNROLL
    for (int at = 0; at < TRIT_BYTES; at += WIDTH) {
        const __mmask32 within =
            (__mmask32)first_bytes(TRIT_BYTES - at < WIDTH ? TRIT_BYTES - at : WIDTH);
        const __m512i bytes = _mm512_cvtepu8_epi16(_mm256_maskz_loadu_epi8(within, in + at));
        UNROLL
        for (int first = 0; first < 5 * WIDTH; first += WIDTH) {
            if (5 * at + first < PACKED) {
                const word_vector i = word_index() + (uint16_t)first;
                const __m512i doubled =
                    _mm512_permutexvar_epi16((__m512i)(i / 5), lanes_add(bytes, bytes));
                const __m512i factors =
                    _mm512_permutexvar_epi16((__m512i)(i % 5), (__m512i)reciprocals);
                vec_store(r->c + 5 * at + first,
                          vec_mod3((vec)_mm512_mulhi_epu16(doubled, factors)));
            }
        }
    }
    poly_truncate(r, PACKED);
}
