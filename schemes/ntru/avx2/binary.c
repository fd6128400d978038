#include "common/simd/avx2.h"

#include "binary.h"

#include "vector.h"

enum { BLOCKS = BINARY_WORDS / 2 }; /* of 128 bits */

static ALWAYS_INLINE __m128i block(const binary *a, int i) {
    return _mm_load_si128((const __m128i *)a->words + i);
}

/* Bits 32 i to 32 i + 31 become the top bits of these bytes. */
static ALWAYS_INLINE void store_top_bits(binary *r, int i, __m256i bytes) {
    const int bits = _mm256_movemask_epi8(bytes);
    memcpy((uint8_t *)r->words + 4 * i, &bits, sizeof bits);
}

void binary_from_poly(binary *r, const poly *a) {
    *r = (binary){0};
    for (int i = 0; i < CEILING(N, 32); i++) {
        const __m256i low = lanes_shift_left(load256(a->c + 32 * i), 15);
        const __m256i high = lanes_shift_left(load256(a->c + 32 * i + WIDTH), 15);
        store_top_bits(r, i, _mm256_permute4x64_epi64(_mm256_packs_epi16(low, high), 0xD8));
    }
}

void binary_to_poly(poly *r, const binary *a) {
    const vec to_top = vec_splat(1) << (15 - vec_count_from(0));
    for (int i = 0; i < N; i += WIDTH) {
        uint16_t bits;
        memcpy(&bits, (const uint8_t *)a->words + i / 8, sizeof bits);
        vec_store(r->c + i, vec_splat(bits) * to_top >> 15);
    }
    poly_truncate(r, N);
}

/* The sum of a block's two words, in both. */
static ALWAYS_INLINE __m128i folded(__m128i x) {
    return x ^ _mm_shuffle_epi32(x, 0x4E);
}

/* Schoolbook over blocks, a column at a time, and Karatsuba within a block. */
void binary_mul_wide(uint64_t r[2 * BINARY_WORDS], const binary *a, const binary *b) {
    __m128i carry = _mm_setzero_si128();
    UNROLL
    for (int k = 0; k < 2 * BLOCKS; k++) {
        __m128i low = _mm_setzero_si128();
        __m128i middle = low;
        __m128i high = low;
        UNROLL
        for (int i = 0; i < BLOCKS; i++) {
            if (0 <= k - i && k - i < BLOCKS) {
                const __m128i x = block(a, i);
                const __m128i y = block(b, k - i);
                low ^= _mm_clmulepi64_si128(x, y, 0x00);
                high ^= _mm_clmulepi64_si128(x, y, 0x11);
                middle ^= _mm_clmulepi64_si128(folded(x), folded(y), 0x00);
            }
        }
        middle ^= low ^ high;
        _mm_storeu_si128((__m128i *)r + k, carry ^ low ^ _mm_bslli_si128(middle, 8));
        carry = high ^ _mm_bsrli_si128(middle, 8);
    }
}

/* x + step mod n, for both below n. */
static ALWAYS_INLINE __m256i advance(__m256i x, int step) {
    return lanes_mod_nonnegative(lanes_add(x, splat(step - N)), N);
}

/* Looks up 32 bits at a time: vpshufb fetches each one's byte from whichever block holds it. */
void binary_permute(binary *restrict r, const binary *restrict a, int stride) {
    const __m256i powers = _mm256_set1_epi64x((int64_t)0x8040201008040201);
    const int by_8 = 8 * stride % N;
    const int by_16 = 16 * stride % N;
    const int by_32 = 32 * stride % N;
    /* The sources of bits 0 to 7 and 16 to 23, and of the others: packing puts them in order. */
    const vec lane = vec_count_from(0);
    const vec start = (lane & 7) * vec_splat(stride) + (lane >> 3) * vec_splat(by_16);
    __m256i first = lanes_mod_nonnegative(lanes_mod_reduce((__m256i)start, N, BARRETT(N)), N);
    __m256i second = advance(first, by_8);

    for (int i = 0; i < CEILING(N, 32); i++) {
        const __m256i byte =
            _mm256_packus_epi16(lanes_shift_right(first, 3), lanes_shift_right(second, 3));
        const __m256i place = _mm256_packus_epi16(first & splat(7), second & splat(7));
        const __m256i bit = _mm256_shuffle_epi8(powers, place);
        __m256i found = _mm256_setzero_si256();
        UNROLL
        for (int k = 0; k < BLOCKS; k++) {
            /* The top bit, which makes vpshufb give zero, is set unless the byte is in block k. */
            const __m256i index =
                _mm256_adds_epu8(byte ^ _mm256_set1_epi8((char)(16 * k)), _mm256_set1_epi8(0x70));
            found |= _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(block(a, k)), index);
        }
        store_top_bits(r, i, _mm256_cmpeq_epi8(found & bit, bit));
        first = advance(first, by_32);
        second = advance(second, by_32);
    }
    binary_truncate(r);
}
