/* Nibbles, and tables that they index. */
#ifndef CTRU_AVX2_NIBBLES_H
#define CTRU_AVX2_NIBBLES_H

#include "common/repeat.h"
#include "common/simd/avx2.h"

/* f of each byte, which must be below 16. The table is in a register, so no address
 * depends on x. */
#define LOOKUP(f, x) _mm256_shuffle_epi8(_mm256_setr_epi8(REPEAT_16(f, 0), REPEAT_16(f, 0)), x)

/* The sixteen nibbles of eight bytes, one in each lane. */
static ALWAYS_INLINE __m256i load_nibbles(const uint8_t *in) {
    const __m256i x = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)in));
    return _mm256_and_si256(_mm256_or_si256(x, _mm256_slli_epi32(x, 12)), splat(15));
}

/* The signed byte f(nibble) for each of these nibbles. */
#define MAP_NIBBLES(f, in) _mm256_maddubs_epi16(splat(1), LOOKUP(f, load_nibbles(in)))

#endif
