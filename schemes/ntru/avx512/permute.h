/* The shuffle of 16-bit lanes that the inner loops use. */
#ifndef NTRU_AVX512_PERMUTE_H
#define NTRU_AVX512_PERMUTE_H

#include "common/simd/avx512.h"

/* Lane i takes lane sources[i] mod 32. Intel's cores need two operations for vpermw and one for
 * vpermb, so clang must not see that whole words move. */
static ALWAYS_INLINE __m512i permute_words(__m512i x, word_vector sources) {
    __m512i bytes = (__m512i)((sources & 31) * 0x0202 + 0x0100);
#ifdef __clang__
    __asm__("" : "+v"(bytes));
#endif
    return _mm512_permutexvar_epi8(bytes, x);
}

#endif
