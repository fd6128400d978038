#include "common/simd/avx512.h"

#include "binary.h"

#include "vector.h"

enum {
    BLOCKS = BINARY_WORDS / 2, /* of 128 bits */
    VECTORS = CEILING(BLOCKS, 4),
};

/* The opmask of those words of a vector that lie in a string of `count`. */
static ALWAYS_INLINE __mmask8 words_within(int vector, int count) {
    const int left = count - 8 * vector;
    return (__mmask8)(left < 8 ? (1 << left) - 1 : 0xFF);
}

/* Zeros stand before and after a. */
static ALWAYS_INLINE __m512i load_vector(const binary *a, int i) {
    if (i < 0 || i >= VECTORS) {
        return _mm512_setzero_si512();
    }
    return _mm512_maskz_loadu_epi64(words_within(i, BINARY_WORDS), a->words + 8 * i);
}

void binary_from_poly(binary *r, const poly *a) {
    *r = (binary){0};
    for (int i = 0; i < N; i += WIDTH) {
        const uint32_t bits = _mm512_test_epi16_mask((__m512i)vec_load(a->c + i), splat(1));
        memcpy((uint8_t *)r->words + i / 8, &bits, sizeof bits);
    }
}

void binary_to_poly(poly *r, const binary *a) {
    const __m512i halves = (__m512i)((word_index() >> 4) * 0x0202 + 0x0100);
    for (int i = 0; i < N; i += WIDTH) {
        int32_t bits;
        memcpy(&bits, (const uint8_t *)a->words + i / 8, sizeof bits);
        const vec spread = (vec)_mm512_shuffle_epi8(_mm512_set1_epi32(bits), halves);
        vec_store(r->c + i, spread >> (word_index() & 15) & 1);
    }
    poly_truncate(r, N);
}

/* The eight words from word `first` of low on, which continue in high. */
static ALWAYS_INLINE __m512i window(__m512i low, __m512i high, int first) {
    if (first == 8) {
        return high;
    }
    return _mm512_permutex2var_epi64(low, _mm512_setr_epi64(0, 1, 2, 3, 4, 5, 6, 7) + first, high);
}

/* The sum of each block's two words, in both. */
static ALWAYS_INLINE __m512i folded(__m512i x) {
    return x ^ _mm512_shuffle_epi32(x, _MM_PERM_BADC);
}

/* Schoolbook over blocks, four columns at a time, and Karatsuba within a block. The empty
 * statement stops the compiler from working ahead, and spilling what it then has no room for. */
void binary_mul_wide(uint64_t r[2 * BINARY_WORDS], const binary *a, const binary *b) {
    __m512i middle_before = _mm512_setzero_si512();
    __m512i high_before = middle_before;
    UNROLL
    for (int k = 0; k < CEILING(2 * BLOCKS, 4); k++) {
        __m512i low = _mm512_setzero_si512();
        __m512i middle = low;
        __m512i high = low;
        UNROLL
        for (int i = 0; i < BLOCKS; i++) {
            if (-4 < 4 * k - i && 4 * k - i < BLOCKS) {
                const __m512i x =
                    _mm512_broadcast_i32x4(_mm_load_si128((const __m128i *)a->words + i));
                const __m512i y = window(load_vector(b, k - i / 4 - 1), load_vector(b, k - i / 4),
                                         8 - 2 * (i % 4));
                low ^= _mm512_clmulepi64_epi128(x, y, 0x00);
                high ^= _mm512_clmulepi64_epi128(x, y, 0x11);
                middle ^= _mm512_clmulepi64_epi128(folded(x), folded(y), 0x00);
                __asm__ volatile("" : "+v"(low), "+v"(middle), "+v"(high) : : "memory");
            }
        }
        middle ^= low ^ high;
        const __m512i sum = low ^ _mm512_alignr_epi64(middle, middle_before, 7) ^
                            _mm512_alignr_epi64(high, high_before, 6);
        _mm512_mask_storeu_epi64(r + 8 * k, words_within(k, 2 * BINARY_WORDS), sum);
        middle_before = middle;
        high_before = high;
    }
}

/* x + step mod n, for both below n. */
static ALWAYS_INLINE __m512i advance(__m512i x, int step) {
    return lanes_mod_nonnegative(lanes_add(x, splat(step - N)), N);
}

/* The bytes of a at these public positions. */
static ALWAYS_INLINE __m512i look_up(const binary *a, __m512i positions) {
    if (VECTORS == 1) {
        return _mm512_permutexvar_epi8(positions, load_vector(a, 0));
    }
    const __m512i low = _mm512_permutex2var_epi8(load_vector(a, 0), positions, load_vector(a, 1));
    if (VECTORS == 2) {
        return low;
    }
    const __m512i high = _mm512_permutex2var_epi8(load_vector(a, 2), positions, load_vector(a, 3));
    return _mm512_mask_blend_epi8(_mm512_movepi8_mask(positions), low, high);
}

/* Looks up 64 bits at a time. */
void binary_permute(binary *restrict r, const binary *restrict a, int stride) {
    const __m512i powers = _mm512_set1_epi64((int64_t)0x8040201008040201);
    const int by_16 = 16 * stride % N;
    const int by_64 = 64 * stride % N;
    /* The sources of the even bits, and of the odd ones. */
    const vec start =
        (word_index() & 7) * vec_splat(2 * stride) + (word_index() >> 3) * vec_splat(by_16);
    __m512i even = lanes_mod_nonnegative(lanes_mod_reduce((__m512i)start, N, BARRETT(N)), N);
    __m512i odd = advance(even, stride);

    for (int i = 0; i < CEILING(N, 64); i++) {
        const __m512i byte =
            lanes_select(splat(0xFF), lanes_shift_right(even, 3), lanes_shift_left(odd, 5));
        const __m512i place = (even & splat(7)) | (lanes_shift_left(odd, 8) & splat(7 << 8));
        r->words[i] = _mm512_test_epi8_mask(look_up(a, byte), _mm512_shuffle_epi8(powers, place));
        even = advance(even, by_64);
        odd = advance(odd, by_64);
    }
    binary_truncate(r);
}
