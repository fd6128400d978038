/* Four blocks of BLAKE2b's stream at once, one in each 64-bit element of a 256-bit vector. The
 * includer defines ROTATE_RIGHT, as blake2b_rounds.h asks. */
#ifndef KEMBENCH_AVX2_BLAKE2B_X4_H
#define KEMBENCH_AVX2_BLAKE2B_X4_H

#include <immintrin.h>
#include <stdint.h>

typedef uint64_t lane __attribute__((vector_size(32)));
#define SPLAT(word) ((lane)_mm256_set1_epi64x((long long)(word)))

#include "common/blake2b_rounds.h"

/* Writes element j of the four lanes to out[2j], which is half of block j. */
static ALWAYS_INLINE void transpose(__m256i *out, const lane h[4]) {
    const __m256i even01 = _mm256_unpacklo_epi64((__m256i)h[0], (__m256i)h[1]);
    const __m256i even23 = _mm256_unpacklo_epi64((__m256i)h[2], (__m256i)h[3]);
    const __m256i odd01 = _mm256_unpackhi_epi64((__m256i)h[0], (__m256i)h[1]);
    const __m256i odd23 = _mm256_unpackhi_epi64((__m256i)h[2], (__m256i)h[3]);
    out[0] = _mm256_permute2x128_si256(even01, even23, 0x20);
    out[2] = _mm256_permute2x128_si256(odd01, odd23, 0x20);
    out[4] = _mm256_permute2x128_si256(even01, even23, 0x31);
    out[6] = _mm256_permute2x128_si256(odd01, odd23, 0x31);
}

/* The blocks are aligned to 32 bytes. */
static ALWAYS_INLINE void blake2b_four_blocks(void *blocks, const uint64_t seed[4],
                                              const uint64_t suffixes[4]) {
    /* One load could not take its words from several recent stores, and would wait for them all. */
    const volatile uint64_t *word = suffixes;
    lane h[8];
    blake2b_stream_f(h, seed, (lane){word[0], word[1], word[2], word[3]});
    transpose((__m256i *)blocks, h);
    transpose((__m256i *)blocks + 1, h + 4);
}

#endif
