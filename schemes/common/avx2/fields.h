/* Little-endian bit fields of a compile-time width d <= 14, sixteen at a time. Each half of a
 * vector holds eight fields, which fill d bytes. No access leaves the `size` bytes of the string,
 * which must be at least 16. Callers unroll their loops, so that the tests on `at` fold away. */
#ifndef KEMBENCH_AVX2_FIELDS_H
#define KEMBENCH_AVX2_FIELDS_H

#include <immintrin.h>
#include <stdint.h>
#include <string.h>

#include "common/compiler.h"

enum { MAX_FIELD_BITS = 14 };

/* The d bytes at in + at, at the start of a vector. */
static ALWAYS_INLINE __m128i fields_load(const uint8_t *in, int at, int size) {
    if (at + 16 <= size) {
        return _mm_loadu_si128((const __m128i *)(in + at));
    }
    const __m128i last = _mm_loadu_si128((const __m128i *)(in + size - 16));
    const __m128i identity = _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    return _mm_shuffle_epi8(last, _mm_add_epi8(identity, _mm_set1_epi8((char)(at + 16 - size))));
}

/* The sixteen fields that start at byte `at`. */
static ALWAYS_INLINE __m256i fields_unpack16(const uint8_t *in, int at, int size, int d) {
    /* Pair j starts at bit 2dj, and lies within the four bytes from there. */
#define PAIR_BYTES(j) (0x03020100 + 0x01010101 * ((2 * d * (j)) >> 3))
#define PAIR_SHIFT(j) ((2 * d * (j)) & 7)
#define BOTH_HALVES(f) _mm256_setr_epi32(f(0), f(1), f(2), f(3), f(0), f(1), f(2), f(3))
    __m256i x = _mm256_set_m128i(fields_load(in, at + d, size), fields_load(in, at, size));
    x = _mm256_srlv_epi32(_mm256_shuffle_epi8(x, BOTH_HALVES(PAIR_BYTES)), BOTH_HALVES(PAIR_SHIFT));
    x = _mm256_blend_epi16(x, _mm256_slli_epi32(x, 16 - d), 0xAA);
    return _mm256_and_si256(x, _mm256_set1_epi16((int16_t)((1 << d) - 1)));
#undef PAIR_BYTES
#undef PAIR_SHIFT
#undef BOTH_HALVES
}

static ALWAYS_INLINE void fields_store(uint8_t *out, int at, int size, int d, __m128i bytes) {
    if (at + 16 <= size) {
        _mm_storeu_si128((__m128i *)(out + at), bytes);
    } else {
        memcpy(out + at, &bytes, (size_t)d);
    }
}

/* Writes sixteen values below 2^d at byte `at`. It clobbers later bytes, so pack front to back. */
static ALWAYS_INLINE void fields_pack16(uint8_t *out, int at, int size, int d, __m256i x) {
    /* Join neighbours: 2d bits in each 32, then 4d in each 64. */
    x = _mm256_madd_epi16(x, _mm256_set1_epi32(1 | 1 << (16 + d)));
    x = _mm256_srli_epi64(_mm256_sllv_epi32(x, _mm256_set1_epi64x(32 - 2 * d)), 32 - 2 * d);
    /* Then 8d in each 128: the upper word moves to bit 4d, across the middle of the half. */
    const int up = 4 * d;
    const __m256i lower = _mm256_sllv_epi64(_mm256_bsrli_epi128(x, 8), _mm256_set1_epi64x(up));
    x = _mm256_or_si256(lower, _mm256_srlv_epi64(x, _mm256_setr_epi64x(0, 64 - up, 0, 64 - up)));
    fields_store(out, at, size, d, _mm256_castsi256_si128(x));
    fields_store(out, at + d, size, d, _mm256_extracti128_si256(x, 1));
}

#endif
