/* Noise and messages, from bytes and back. */
#include <string.h>

#include "avx2/vector.h"
#include "common/repeat.h"

static ALWAYS_INLINE uint32_t load_bytes(const uint8_t *in, size_t count) {
    uint32_t word = 0;
    memcpy(&word, in, count);
    return word;
}

void poly_sample_binomial(poly *a, const uint8_t in[BINOMIAL_BYTES]) {
    /* Each half takes 16 of the 32 bits, and a product moves each lane's pair to the top. */
#define SOURCE(j) (0x0100 + 0x0202 * ((j) / 8))
#define TO_TOP(j) (1 << (14 - 2 * ((j) % 8)))
    const __m256i order = _mm256_setr_epi16(REPEAT_16(SOURCE, 0));
    const __m256i to_top = _mm256_setr_epi16(REPEAT_16(TO_TOP, 0));
#undef SOURCE
#undef TO_TOP
    for (int i = 0; i < N; i += LANES) {
        __m256i x = _mm256_set1_epi32((int)load_bytes(in + i / 4, 4));
        x = lanes_low(_mm256_shuffle_epi8(x, order), to_top);
        const __m256i even = _mm256_cmpgt_epi16(splat(0), lanes_add(x, x));
        lanes_store(a->c + i, lanes_sub(_mm256_srai_epi16(x, 15), even));
    }
}

/* The coefficient for the first base-6 digit of a fraction, less 1/2 so that it is signed. Digits
 * 0 and 5 are those that lie more than 1/3 from the middle. */
static ALWAYS_INLINE __m256i ternary(__m256i x) {
    const int third = (int)((1ULL << 32) / 3);
    return _mm256_sub_epi32(_mm256_cmpgt_epi32(x, _mm256_set1_epi32(third)),
                            _mm256_cmpgt_epi32(_mm256_set1_epi32(-third), x));
}

void poly_sample_ternary(poly *a, const uint8_t in[TERNARY_BYTES]) {
    for (int i = 0; i < N; i += 2 * LANES) {
        __m256i x = _mm256_loadu_si256((const __m256i *)(in + i));
        __m256i digits[4];
        x = _mm256_permute4x64_epi64(x, 0xD8); /* the unpacking below undoes this */
        UNROLL
        for (int j = 0; j < 4; j++) {
            digits[j] = ternary(_mm256_xor_si256(x, _mm256_set1_epi32(INT32_MIN)));
            x = _mm256_add_epi32(_mm256_slli_epi32(x, 2), _mm256_add_epi32(x, x));
        }
        const __m256i first = _mm256_blend_epi16(digits[0], _mm256_slli_epi32(digits[1], 16), 0xAA);
        const __m256i last = _mm256_blend_epi16(digits[2], _mm256_slli_epi32(digits[3], 16), 0xAA);
        lanes_store(a->c + i, _mm256_unpacklo_epi32(first, last));
        lanes_store(a->c + i + LANES, _mm256_unpackhi_epi32(first, last));
    }
}

/* Bits b to b + 15 of a block, in every lane. */
static ALWAYS_INLINE __m256i bits_from(const uint8_t block[SEED_BYTES], int b) {
    return splat((int)load_bytes(block + b / 8, 2));
}

/* Lane j is -1 if its bit j is set, else 0. */
static ALWAYS_INLINE __m256i lane_bit(__m256i x) {
#define BIT(j) (int16_t)(1 << (j))
    const __m256i bits = _mm256_setr_epi16(REPEAT_16(BIT, 0));
#undef BIT
    __m256i mask = _mm256_cmpeq_epi16(_mm256_and_si256(x, bits), bits);
    __asm__("" : "+x"(mask)); /* with AVX-512, clang would load a constant under this secret mask */
    return mask;
}

static ALWAYS_INLINE __m256i magnitude(__m256i x) {
    return _mm256_abs_epi16(x);
}

#include "vector/message.h" /* kernel code */

void poly_to_message(uint8_t m[SEED_BYTES], const poly *a) {
    for (int b = 0; b < MESSAGE_BITS; b += 2 * LANES) {
        const __m256i bytes = _mm256_packs_epi16(decide(a, b), decide(a, b + LANES));
        const int bits = _mm256_movemask_epi8(_mm256_permute4x64_epi64(bytes, 0xD8));
        memcpy(m + b / 8, &bits, sizeof bits);
    }
}
