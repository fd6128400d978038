/* The vocabulary of simd/lanes.h on 512-bit registers. simd/ref.h says what each function does. */
#ifndef KEMBENCH_SIMD_AVX512_H
#define KEMBENCH_SIMD_AVX512_H

#ifdef KEMBENCH_SIMD_CHOSEN
#error "include a back end's header before simd/lanes.h"
#endif
#define KEMBENCH_SIMD_CHOSEN

#include <immintrin.h>
#include <stdbool.h>

#include "common/avx512/indices.h"
#include "common/modular.h"

#define LANES 32
#define SLICE_WORDS 8
#define UNROLL_LANES UNROLL

typedef __m512i lanes;
typedef uint64_t slice __attribute__((vector_size(64)));

static ALWAYS_INLINE lanes splat(int value) {
    return _mm512_set1_epi16((int16_t)value);
}

/* For AVX-512 code only. It hides that x is a mask. Otherwise clang moves it to an opmask and loads
 * under that, and whether such a load touches memory would depend on the secret. */
static ALWAYS_INLINE __m512i hide_mask(__m512i x) {
    __asm__("" : "+v"(x));
    return x;
}

/* Loads and stores. */

static ALWAYS_INLINE lanes lanes_load(const int16_t *from) {
    return _mm512_load_si512(from);
}

static ALWAYS_INLINE void lanes_store(int16_t *to, lanes x) {
    _mm512_store_si512(to, x);
}

static ALWAYS_INLINE lanes lanes_load_unaligned(const int16_t *from) {
    return _mm512_loadu_si512(from);
}

static ALWAYS_INLINE void lanes_store_unaligned(int16_t *to, lanes x) {
    _mm512_storeu_si512(to, x);
}

static ALWAYS_INLINE lanes lanes_load_bytes(const uint8_t *from) {
    return _mm512_cvtepu8_epi16(_mm256_loadu_si256((const __m256i *)from));
}

static ALWAYS_INLINE void lanes_store_zipped(int16_t *to, lanes even, lanes odd) {
    const lanes low = _mm512_unpacklo_epi16(even, odd);
    const lanes high = _mm512_unpackhi_epi16(even, odd);
    const lanes first = _mm512_setr_epi64(0, 1, 8, 9, 2, 3, 10, 11);
    const lanes second = _mm512_setr_epi64(4, 5, 12, 13, 6, 7, 14, 15);
    lanes_store_unaligned(to, _mm512_permutex2var_epi64(low, first, high));
    lanes_store_unaligned(to + LANES, _mm512_permutex2var_epi64(low, second, high));
}

/* Lane by lane. */

static ALWAYS_INLINE lanes lanes_add(lanes a, lanes b) {
    return _mm512_add_epi16(a, b);
}

static ALWAYS_INLINE lanes lanes_sub(lanes a, lanes b) {
    return _mm512_sub_epi16(a, b);
}

/* Without the opmask, gcc turns a product by a constant into several shifts and additions. */
static ALWAYS_INLINE lanes lanes_low(lanes a, lanes b) {
    return _mm512_maskz_mullo_epi16(UINT32_MAX, a, b);
}

static ALWAYS_INLINE lanes lanes_high(lanes a, lanes b) {
    return _mm512_mulhi_epi16(a, b);
}

static ALWAYS_INLINE lanes lanes_and(lanes a, lanes b) {
    return _mm512_and_si512(a, b);
}

static ALWAYS_INLINE lanes lanes_xor(lanes a, lanes b) {
    return _mm512_xor_si512(a, b);
}

static ALWAYS_INLINE lanes lanes_shift_left(lanes a, int bits) {
    return _mm512_slli_epi16(a, (uint8_t)bits);
}

static ALWAYS_INLINE lanes lanes_shift_right(lanes a, int bits) {
    return _mm512_srli_epi16(a, (uint8_t)bits);
}

static ALWAYS_INLINE lanes lanes_negative(lanes a) {
    return hide_mask(_mm512_srai_epi16(a, 15));
}

/* A difference that saturates keeps its sign. */
static ALWAYS_INLINE lanes lanes_less(lanes a, lanes b) {
    return lanes_negative(_mm512_subs_epi16(a, b));
}

static ALWAYS_INLINE lanes lanes_select(lanes mask, lanes a, lanes b) {
    return _mm512_ternarylogic_epi32(mask, a, b, 0xCA); /* the truth table of mask ? a : b */
}

static ALWAYS_INLINE lanes lanes_min(lanes a, lanes b) {
    return _mm512_min_epi16(a, b);
}

static ALWAYS_INLINE lanes lanes_max(lanes a, lanes b) {
    return _mm512_max_epi16(a, b);
}

/* Modulo q. */

static ALWAYS_INLINE lanes lanes_mod_multiply(lanes a, lanes w, lanes companion, int16_t q) {
    lanes product = lanes_sub(lanes_high(a, w), lanes_high(lanes_low(a, companion), splat(q)));
    __asm__("" : "+v"(product)); /* or gcc adds both terms to each side of a butterfly */
    return product;
}

static ALWAYS_INLINE lanes lanes_mod_reduce(lanes x, int16_t q, int16_t barrett) {
    return lanes_sub(x, lanes_low(_mm512_mulhrs_epi16(x, splat(barrett)), splat(q)));
}

static ALWAYS_INLINE lanes lanes_mod_nonnegative(lanes x, int16_t q) {
    return _mm512_min_epu16(x, lanes_add(x, splat(q)));
}

static ALWAYS_INLINE lanes lanes_mod_compress(lanes x, int d, int16_t q, int32_t factor) {
    lanes estimate = lanes_high(x, splat(factor));
    if (factor > INT16_MAX) { /* the signed product took it for factor - 2^16 */
        estimate = lanes_add(estimate, x);
    }
    const lanes remainder = lanes_sub(lanes_shift_left(x, d), lanes_low(estimate, splat(q)));
    const __mmask32 up = _mm512_cmpgt_epi16_mask(remainder, splat(q >> 1));
    return lanes_and(_mm512_mask_add_epi16(estimate, up, estimate, splat(1)), splat((1 << d) - 1));
}

static ALWAYS_INLINE lanes lanes_mod_decompress(lanes y, int d, int16_t q) {
    return _mm512_mulhrs_epi16(lanes_shift_left(y, 15 - d), splat(q));
}

/* The bytes of `kept`, but those in `mask` come from the neighbouring lane of `other`. If clang can
 * read the mask, it uses vpermt2w, which Intel's cores split in three. */
static ALWAYS_INLINE lanes merge_neighbours(lanes kept, __mmask64 mask, lanes other) {
    __asm__("" : "+k"(mask));
    return _mm512_mask_shuffle_epi8(kept, mask, other, (lanes)(byte_index() ^ 2));
}

/* For AVX-512 code only: the even lanes of a and b in turn, and their odd lanes. */

static ALWAYS_INLINE lanes even_lanes(lanes a, lanes b) {
    return merge_neighbours(a, 0xCCCCCCCCCCCCCCCC, b);
}

static ALWAYS_INLINE lanes odd_lanes(lanes a, lanes b) {
    return merge_neighbours(b, 0x3333333333333333, a);
}

/* Two terms at a time, in 32 bits. Calls on the same operands share the shuffles. */
static ALWAYS_INLINE lanes lanes_mod_convolve(const lanes *a, const lanes *b, int count, int16_t q,
                                              int32_t q_inverse) {
    const lanes zero = _mm512_setzero_si512();
    lanes even = zero;
    lanes odd = zero;
    UNROLL
    for (int i = 0; i < count; i += 2) {
        const lanes a1 = i + 1 < count ? a[-i - 1] : zero;
        const lanes b1 = i + 1 < count ? b[i + 1] : zero;
        if (i == 0) {
            even = _mm512_madd_epi16(even_lanes(a[0], a1), even_lanes(b[0], b1));
            odd = _mm512_madd_epi16(odd_lanes(a[0], a1), odd_lanes(b[0], b1));
        } else {
            even = _mm512_dpwssd_epi32(even, even_lanes(a[-i], a1), even_lanes(b[i], b1));
            odd = _mm512_dpwssd_epi32(odd, odd_lanes(a[-i], a1), odd_lanes(b[i], b1));
        }
    }
    lanes inverse = splat(q_inverse);
    __asm__("" : "+v"(inverse)); /* gcc would turn the product into shifts and additions */
    const lanes multiple = lanes_low(even_lanes(even, odd), inverse);
    return lanes_sub(odd_lanes(even, odd), lanes_high(multiple, splat(q)));
}

/* Across the lanes. */

static ALWAYS_INLINE lanes lanes_index(void) {
    return (lanes)word_index();
}

static ALWAYS_INLINE lanes lanes_reverse(lanes x) {
    return _mm512_permutexvar_epi16((lanes)(LANES - 1 - word_index()), x);
}

static ALWAYS_INLINE lanes lanes_running_sum(lanes x) {
    const lanes zero = _mm512_setzero_si512();
    /* Within each pair, and then the totals of 1, 2, 4 and 8 pairs before it. */
    x = lanes_add(x, _mm512_slli_epi32(x, 16));
    lanes totals =
        _mm512_shuffle_epi8(x, _mm512_set4_epi32(0x0F0E0F0E, 0x0B0A0B0A, 0x07060706, 0x03020302));
    totals = lanes_add(totals, _mm512_alignr_epi32(totals, zero, 15));
    totals = lanes_add(totals, _mm512_alignr_epi32(totals, zero, 14));
    totals = lanes_add(totals, _mm512_alignr_epi32(totals, zero, 12));
    totals = lanes_add(totals, _mm512_alignr_epi32(totals, zero, 8));
    return lanes_add(x, _mm512_alignr_epi32(totals, zero, 15));
}

static ALWAYS_INLINE lanes lanes_last(lanes x) {
    return _mm512_permutexvar_epi16(splat(LANES - 1), x);
}

static ALWAYS_INLINE int16_t lanes_sum(lanes x) {
    return (int16_t)_mm512_reduce_add_epi32(_mm512_madd_epi16(x, splat(1)));
}

static ALWAYS_INLINE bool lanes_all_nonzero(lanes x) {
    uint64_t zeros = _mm512_testn_epi16_mask(x, x);
    __asm__("" : "+r"(zeros)); /* keeps the test from becoming a branch on the opmask */
    return (zeros - 1) >> 63;
}

/* Slices. */

static ALWAYS_INLINE slice slice_down(slice x) {
    return (slice)_mm512_alignr_epi64((__m512i)(x >> 1), (__m512i)x, 1);
}

static ALWAYS_INLINE slice slice_up(slice x) {
    return (slice)_mm512_alignr_epi64((__m512i)x, (__m512i)(x + x), SLICE_WORDS - 1);
}

static ALWAYS_INLINE slice slice_negative(slice x) {
    return (slice)hide_mask(_mm512_srai_epi64((__m512i)x, 63));
}

static ALWAYS_INLINE slice slice_first(slice x) {
    return slice_negative((slice)_mm512_broadcastq_epi64(_mm512_castsi512_si128((__m512i)x)) << 63);
}

#endif
