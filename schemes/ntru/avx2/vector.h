/* The functions of ref/vector.h on 256-bit registers. */
#ifndef NTRU_AVX2_VECTOR_H
#define NTRU_AVX2_VECTOR_H

#include "common/avx2/modular.h"

enum { WIDTH = 16, SLICE_WORDS = 4 };

typedef uint16_t vec __attribute__((vector_size(32)));
typedef uint64_t slice __attribute__((vector_size(32)));

static ALWAYS_INLINE __m256i load256(const void *from) {
    return _mm256_loadu_si256((const __m256i *)from);
}

static ALWAYS_INLINE void store256(void *to, __m256i x) {
    _mm256_storeu_si256((__m256i *)to, x);
}

static ALWAYS_INLINE vec vec_splat(int x) {
    return (vec)splat(x);
}

static ALWAYS_INLINE vec vec_load(const uint16_t *from) {
    return (vec)load256(from);
}

static ALWAYS_INLINE vec vec_load_bytes(const uint8_t *from) {
    return (vec)_mm256_cvtepu8_epi16(_mm_loadu_si128((const __m128i *)from));
}

static ALWAYS_INLINE void vec_store(uint16_t *to, vec x) {
    store256(to, (__m256i)x);
}

static ALWAYS_INLINE void vec_store_zipped(uint16_t *to, vec even, vec odd) {
    const __m256i low = _mm256_unpacklo_epi16((__m256i)even, (__m256i)odd);
    const __m256i high = _mm256_unpackhi_epi16((__m256i)even, (__m256i)odd);
    store256(to, _mm256_permute2x128_si256(low, high, 0x20));
    store256(to + WIDTH, _mm256_permute2x128_si256(low, high, 0x31));
}

static ALWAYS_INLINE vec vec_count_from(int first) {
    return vec_splat(first) + (vec){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
}

static ALWAYS_INLINE vec vec_reverse(vec x) {
    const __m128i order = _mm_setr_epi8(14, 15, 12, 13, 10, 11, 8, 9, 6, 7, 4, 5, 2, 3, 0, 1);
    const __m256i halves = _mm256_shuffle_epi8((__m256i)x, _mm256_broadcastsi128_si256(order));
    return (vec)_mm256_permute4x64_epi64(halves, 0x4E);
}

static ALWAYS_INLINE __m256i last_of_each_half(vec x) {
    return _mm256_shuffle_epi8((__m256i)x, splat(0x0F0E));
}

static ALWAYS_INLINE vec vec_running_sum(vec x) {
    x += (vec)_mm256_bslli_epi128((__m256i)x, 2);
    x += (vec)_mm256_bslli_epi128((__m256i)x, 4);
    x += (vec)_mm256_bslli_epi128((__m256i)x, 8);
    const __m256i totals = last_of_each_half(x);
    return x + (vec)_mm256_permute2x128_si256(totals, totals, 0x08);
}

static ALWAYS_INLINE vec vec_last(vec x) {
    return (vec)_mm256_permute4x64_epi64(last_of_each_half(x), 0xFF);
}

static ALWAYS_INLINE uint16_t vec_sum(vec x) {
    return vec_running_sum(x)[WIDTH - 1];
}

static ALWAYS_INLINE vec vec_mod3(vec x) {
    return (vec)mod_reduce16((__m256i)x, 3, BARRETT(3));
}

static ALWAYS_INLINE slice slice_down(slice x) {
    return (slice)_mm256_permute4x64_epi64((__m256i)x, 0x39) >> (slice){0, 0, 0, 1};
}

static ALWAYS_INLINE slice slice_up(slice x) {
    return (slice)_mm256_permute4x64_epi64((__m256i)x, 0x93) << (slice){1, 0, 0, 0};
}

static ALWAYS_INLINE slice slice_negative(slice x) {
    return (slice)_mm256_cmpgt_epi64(_mm256_setzero_si256(), (__m256i)x);
}

static ALWAYS_INLINE slice slice_first(slice x) {
    return slice_negative((slice)_mm256_permute4x64_epi64((__m256i)x, 0) << 63);
}

#endif
