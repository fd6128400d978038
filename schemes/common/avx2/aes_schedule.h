/* The key schedule of AES-256 with AES-NI. It is one chain, which wider vectors cannot shorten. */
#ifndef KEMBENCH_AVX2_AES_SCHEDULE_H
#define KEMBENCH_AVX2_AES_SCHEDULE_H

#include <immintrin.h>

#include "common/aes.h"
#include "common/compiler.h"

/* Each word becomes the sum of the words up to it. */
static ALWAYS_INLINE __m128i aes_running_sum(__m128i words) {
    words ^= _mm_slli_si128(words, 4);
    return words ^ _mm_slli_si128(words, 8);
}

/* ShiftRows does nothing to four equal columns, so aesenclast serves as SubWord. It is faster
 * than aeskeygenassist. */
void aes256_expand(aes256_key *expanded, const uint8_t key[32]) {
    const __m128i last_word = _mm_set1_epi32(0x0F0E0D0C), rot_word = _mm_set1_epi32(0x0C0F0E0D);
    __m128i *const round_keys = (__m128i *)expanded->bytes;
    __m128i older = round_keys[0] = _mm_loadu_si128((const __m128i *)key);
    __m128i newer = round_keys[1] = _mm_loadu_si128((const __m128i *)(key + 16));
    UNROLL
    for (int round = 2; round <= AES256_ROUNDS; round++) {
        const __m128i word = _mm_shuffle_epi8(newer, round % 2 ? last_word : rot_word);
        const __m128i rcon = _mm_set1_epi32(round % 2 ? 0 : 1 << (round / 2 - 1));
        round_keys[round] = _mm_aesenclast_si128(word, aes_running_sum(older) ^ rcon);
        older = newer;
        newer = round_keys[round];
    }
}

#endif
