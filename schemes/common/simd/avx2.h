/* The vocabulary of simd/lanes.h on 256-bit registers. simd/ref.h says what each function does.
 * LANES, which is 16, and splat come from avx2/modular.h. */
#ifndef KEMBENCH_SIMD_AVX2_H
#define KEMBENCH_SIMD_AVX2_H

#ifdef KEMBENCH_SIMD_CHOSEN
#error "include a back end's header before simd/lanes.h"
#endif
#define KEMBENCH_SIMD_CHOSEN

#include <stdbool.h>

#include "common/avx2/modular.h"

#define SLICE_WORDS 4
#define UNROLL_LANES UNROLL

typedef __m256i lanes;
typedef uint64_t slice __attribute__((vector_size(32)));

/* For AVX2 code only: 32 bytes of any type, at any alignment. */

static ALWAYS_INLINE __m256i load256(const void *from) {
    return _mm256_loadu_si256((const __m256i *)from);
}

static ALWAYS_INLINE void store256(void *to, __m256i x) {
    _mm256_storeu_si256((__m256i *)to, x);
}

/* Loads and stores. */

static ALWAYS_INLINE lanes lanes_load(const int16_t *from) {
    return load16(from);
}

static ALWAYS_INLINE void lanes_store(int16_t *to, lanes x) {
    store16(to, x);
}

static ALWAYS_INLINE lanes lanes_load_unaligned(const int16_t *from) {
    return load256(from);
}

static ALWAYS_INLINE void lanes_store_unaligned(int16_t *to, lanes x) {
    store256(to, x);
}

static ALWAYS_INLINE lanes lanes_load_bytes(const uint8_t *from) {
    return _mm256_cvtepu8_epi16(_mm_loadu_si128((const __m128i *)from));
}

static ALWAYS_INLINE void lanes_store_zipped(int16_t *to, lanes even, lanes odd) {
    const lanes low = _mm256_unpacklo_epi16(even, odd);
    const lanes high = _mm256_unpackhi_epi16(even, odd);
    store256(to, _mm256_permute2x128_si256(low, high, 0x20));
    store256(to + LANES, _mm256_permute2x128_si256(low, high, 0x31));
}

/* Lane by lane. */

static ALWAYS_INLINE lanes lanes_add(lanes a, lanes b) {
    return _mm256_add_epi16(a, b);
}

static ALWAYS_INLINE lanes lanes_sub(lanes a, lanes b) {
    return _mm256_sub_epi16(a, b);
}

static ALWAYS_INLINE lanes lanes_low(lanes a, lanes b) {
    return _mm256_mullo_epi16(a, b);
}

static ALWAYS_INLINE lanes lanes_high(lanes a, lanes b) {
    return _mm256_mulhi_epi16(a, b);
}

static ALWAYS_INLINE lanes lanes_and(lanes a, lanes b) {
    return _mm256_and_si256(a, b);
}

static ALWAYS_INLINE lanes lanes_xor(lanes a, lanes b) {
    return _mm256_xor_si256(a, b);
}

static ALWAYS_INLINE lanes lanes_shift_left(lanes a, int bits) {
    return _mm256_slli_epi16(a, bits);
}

static ALWAYS_INLINE lanes lanes_shift_right(lanes a, int bits) {
    return _mm256_srli_epi16(a, bits);
}

static ALWAYS_INLINE lanes lanes_negative(lanes a) {
    return _mm256_srai_epi16(a, 15);
}

static ALWAYS_INLINE lanes lanes_less(lanes a, lanes b) {
    return _mm256_cmpgt_epi16(b, a);
}

static ALWAYS_INLINE lanes lanes_select(lanes mask, lanes a, lanes b) {
    return lanes_xor(b, lanes_and(mask, lanes_xor(b, a)));
}

static ALWAYS_INLINE lanes lanes_min(lanes a, lanes b) {
    return _mm256_min_epi16(a, b);
}

static ALWAYS_INLINE lanes lanes_max(lanes a, lanes b) {
    return _mm256_max_epi16(a, b);
}

/* Modulo q. */

static ALWAYS_INLINE lanes lanes_mod_multiply(lanes a, lanes w, lanes companion, int16_t q) {
    return mod_multiply16(a, w, companion, q);
}

static ALWAYS_INLINE lanes lanes_mod_reduce(lanes x, int16_t q, int16_t barrett) {
    return mod_reduce16(x, q, barrett);
}

static ALWAYS_INLINE lanes lanes_mod_nonnegative(lanes x, int16_t q) {
    return mod_nonnegative16(x, q);
}

static ALWAYS_INLINE lanes lanes_mod_compress(lanes x, int d, int16_t q, int32_t factor) {
    return mod_compress16(x, d, q, factor);
}

static ALWAYS_INLINE lanes lanes_mod_decompress(lanes y, int d, int16_t q) {
    return mod_decompress16(y, d, q);
}

/* Two terms at a time, in 32 bits. Calls on the same operands share the unpacking. */
static ALWAYS_INLINE lanes lanes_mod_convolve(const lanes *a, const lanes *b, int count, int16_t q,
                                              int32_t q_inverse) {
    const __m256i zero = _mm256_setzero_si256();
    __m256i x = zero;
    __m256i y = zero;
    UNROLL
    for (int i = 0; i < count; i += 2) {
        const __m256i a1 = i + 1 < count ? a[-i - 1] : zero;
        const __m256i b1 = i + 1 < count ? b[i + 1] : zero;
        x = _mm256_add_epi32(x, _mm256_madd_epi16(_mm256_unpacklo_epi16(a[-i], a1),
                                                  _mm256_unpacklo_epi16(b[i], b1)));
        y = _mm256_add_epi32(y, _mm256_madd_epi16(_mm256_unpackhi_epi16(a[-i], a1),
                                                  _mm256_unpackhi_epi16(b[i], b1)));
    }
    const __m256i halves_apart = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15));
    x = _mm256_shuffle_epi8(x, halves_apart);
    y = _mm256_shuffle_epi8(y, halves_apart);
    const __m256i multiple = lanes_low(_mm256_unpacklo_epi64(x, y), splat(q_inverse));
    return lanes_sub(_mm256_unpackhi_epi64(x, y), lanes_high(multiple, splat(q)));
}

/* Across the lanes. */

static ALWAYS_INLINE lanes lanes_index(void) {
    return _mm256_setr_epi16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
}

static ALWAYS_INLINE lanes lanes_reverse(lanes x) {
    const __m128i order = _mm_setr_epi8(14, 15, 12, 13, 10, 11, 8, 9, 6, 7, 4, 5, 2, 3, 0, 1);
    const lanes halves = _mm256_shuffle_epi8(x, _mm256_broadcastsi128_si256(order));
    return _mm256_permute4x64_epi64(halves, 0x4E);
}

static ALWAYS_INLINE lanes last_of_each_half(lanes x) {
    return _mm256_shuffle_epi8(x, splat(0x0F0E));
}

static ALWAYS_INLINE lanes lanes_running_sum(lanes x) {
    x = lanes_add(x, _mm256_bslli_epi128(x, 2));
    x = lanes_add(x, _mm256_bslli_epi128(x, 4));
    x = lanes_add(x, _mm256_bslli_epi128(x, 8));
    const lanes totals = last_of_each_half(x);
    return lanes_add(x, _mm256_permute2x128_si256(totals, totals, 0x08));
}

static ALWAYS_INLINE lanes lanes_last(lanes x) {
    return _mm256_permute4x64_epi64(last_of_each_half(x), 0xFF);
}

static ALWAYS_INLINE int16_t lanes_sum(lanes x) {
    return (int16_t)_mm256_extract_epi16(lanes_running_sum(x), LANES - 1);
}

static ALWAYS_INLINE bool lanes_all_nonzero(lanes x) {
    const uint32_t zeros = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi16(x, splat(0)));
    return ((uint64_t)zeros - 1) >> 63;
}

/* Slices. */

static ALWAYS_INLINE slice slice_down(slice x) {
    const slice last_word = {0, 0, 0, 1};
    return (slice)_mm256_permute4x64_epi64((__m256i)x, 0x39) >> last_word;
}

static ALWAYS_INLINE slice slice_up(slice x) {
    const slice first_word = {1, 0, 0, 0};
    return (slice)_mm256_permute4x64_epi64((__m256i)x, 0x93) << first_word;
}

static ALWAYS_INLINE slice slice_negative(slice x) {
    return (slice)_mm256_cmpgt_epi64(_mm256_setzero_si256(), (__m256i)x);
}

static ALWAYS_INLINE slice slice_first(slice x) {
    return slice_negative((slice)_mm256_permute4x64_epi64((__m256i)x, 0) << 63);
}

#endif
