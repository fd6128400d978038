/* Noise from one nibble for each coefficient. */
#ifndef CTRU_AVX512_NIBBLES_H
#define CTRU_AVX512_NIBBLES_H

#include "common/simd/avx512.h"
#include "rows.h"

/* The value f(nibble) for each nibble. vpermw reads five bits of an index, so the table is there
 * twice. */
#define NIBBLE_TABLE(f) ((lanes)(signed_word_vector){REPEAT_16(f, 0), REPEAT_16(f, 0)})

typedef int16_t signed_word_vector __attribute__((vector_size(64)));

/* The table is in a register, so no address depends on a nibble. */
static ALWAYS_INLINE void map_nibbles(poly *a, const uint8_t in[N / 2], lanes table) {
    const lanes byte = (lanes)(word_index() >> 1);
    const lanes shift = (lanes)(4 * (word_index() & 1));
    for (int i = 0; i < VECTORS; i++) {
        const lanes bytes = _mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i *)in + i));
        const lanes nibbles = _mm512_srlv_epi16(_mm512_shuffle_epi8(bytes, byte), shift);
        WRITE(a)[i] = _mm512_permutexvar_epi16(nibbles, table);
    }
}

#endif
