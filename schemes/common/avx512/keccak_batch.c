/* keccak_run on eight ways. */
#include <immintrin.h>

#include "common/avx512/keccak_wide.h"
#include "common/keccak_sponge.h"

/* Each step pairs neighbouring vectors, and sends their even elements to the first half of the
 * array and their odd ones to the second. Three steps exchange the index of the word and the way.
 */
static void transpose_words(keccak_block blocks[KECCAK_WAYS], const uint64_t *words) {
    const __m512i even = _mm512_setr_epi64(0, 2, 4, 6, 8, 10, 12, 14);
    const __m512i odd = _mm512_setr_epi64(1, 3, 5, 7, 9, 11, 13, 15);
    UNROLL
    for (size_t at = 0; at < SHAKE128_RATE; at += sizeof(__m512i)) {
        __m512i x[4][KECCAK_WAYS];
        UNROLL
        for (size_t i = 0; i < KECCAK_WAYS; i++) {
            x[0][i] = _mm512_load_si512(words + (at / 8 + i) * KECCAK_WAYS);
        }
        UNROLL
        for (size_t step = 0; step < 3; step++) {
            UNROLL
            for (size_t i = 0; i < KECCAK_WAYS / 2; i++) {
                const __m512i *pair = x[step] + 2 * i;
                x[step + 1][i] = _mm512_permutex2var_epi64(pair[0], even, pair[1]);
                x[step + 1][KECCAK_WAYS / 2 + i] = _mm512_permutex2var_epi64(pair[0], odd, pair[1]);
            }
        }
        UNROLL
        for (size_t way = 0; way < KECCAK_WAYS; way++) {
            _mm512_store_si512(blocks[way] + at, x[3][way]);
        }
    }
}

#define KECCAK_TRANSPOSE transpose_words
#include "common/keccak_scheduler.h"
