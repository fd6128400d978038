/* The sampler and the byte formats of NTTRU. A vector holds two of their rows of 16 values. */
#include "avx512/nibbles.h"
#include "avx512/transpose.h"
#include "codec.h"
#include "ternary.h"

#define TERNARY(nibble) (TERNARY_PLUS_1(nibble) - 1)

void poly_sample(poly *a, const uint8_t in[NOISE_BYTES]) {
    map_nibbles(a, in, NIBBLE_TABLE(TERNARY));
}

/* Residues. Vector r takes the rows r and r + 24, so that both halves pack alike, to 19 words and a
 * byte each. The high half's string then moves up by a byte, to follow the low half's. */
enum { WHOLE_WORDS = VECTORS * Q_BITS / 16 };
#define HIGH_HALF ((__mmask32)0xFFFF0000)

_Static_assert(Q_BITS == 13, "NTTRU has q = 7681");

/* Row 6 i + t has in column 4 b + c what the lane form has in lane 4 i + b of vector 6 c + t. So
 * for each t, the two bits of c trade places with the low two of i, one at a time. In between, lane
 * i2 i1 b1 b0 c0, written in bits, is in vector c1 i0. */

static ALWAYS_INLINE void lanes_to_rows(lanes v[4]) {
    const dword_vector to = dword_index(); /* i2 b1 b0 c1 */
    const dword_vector from = (to & 8) | (to >> 1 & 3) | (to & 1) << 4;
    lanes between[4];
    UNROLL
    for (int i = 0; i < 4; i += 2) {
        between[i] = _mm512_unpacklo_epi16(v[i], v[i + 1]);
        between[i + 1] = _mm512_unpackhi_epi16(v[i], v[i + 1]);
    }
    UNROLL
    for (int i = 0; i < 2; i++) {
        v[i] = _mm512_permutex2var_epi32(between[i], (lanes)from, between[i + 2]);
        v[i + 2] = _mm512_permutex2var_epi32(between[i], (lanes)(from | 4), between[i + 2]);
    }
}

static ALWAYS_INLINE void rows_to_lanes(lanes v[4]) {
    const dword_vector to = dword_index(); /* i2 i1 b1 b0 */
    const dword_vector from = (to & 8) | (to & 3) << 1 | (to & 4) << 2;
    lanes between[4];
    UNROLL
    for (int i = 0; i < 2; i++) {
        between[i] = _mm512_permutex2var_epi32(v[i], (lanes)from, v[i + 2]);
        between[i + 2] = _mm512_permutex2var_epi32(v[i], (lanes)(from | 1), v[i + 2]);
    }
    const word_vector lane = word_index(); /* i2 i1 i0 b1 b0 */
    const word_vector word = (lane & 24) | (lane & 3) << 1 | (lane & 4) << 3;
    UNROLL
    for (int i = 0; i < 4; i += 2) {
        v[i] = _mm512_permutex2var_epi16(between[i], (lanes)word, between[i + 1]);
        v[i + 1] = _mm512_permutex2var_epi16(between[i], (lanes)(word | 1), between[i + 1]);
    }
}

static ALWAYS_INLINE __m256i load_row(const uint8_t *in, int row) {
    return _mm256_loadu_si256((const __m256i *)in + row);
}

static ALWAYS_INLINE void store_row(uint8_t *out, int row, __m256i words) {
    _mm256_storeu_si256((__m256i *)out + row, words);
}

void poly_pack_residues(uint8_t out[PK_BYTES], const poly *a, poly *scratch) {
    for (int t = 0; t < 6; t++) {
        lanes v[4];
        copy_vectors(v, 1, READ(a) + t, 6, 4);
        lanes_to_rows(v);
        copy_vectors(WRITE(scratch) + t, 6, v, 1, 4);
    }
    lanes word = splat(0);
    lanes previous = splat(0);
    __m256i middle = _mm256_setzero_si256(); /* the high half's part of the word that they share */
    UNROLL
    for (int r = 0; r < VECTORS; r++) {
        const int k = Q_BITS * r >> 4;
        const int shift = Q_BITS * r & 15;
        word = lanes_xor(word, lanes_shift_left(READ(scratch)[r], shift));
        if (shift + Q_BITS >= 16) {
            const lanes moved = _mm512_mask_shldi_epi16(word, HIGH_HALF, word, previous, 8);
            store_row(out, k, _mm512_castsi512_si256(moved));
            if (k == 0) {
                middle = _mm512_extracti64x4_epi64(moved, 1);
            } else {
                store_row(out, WHOLE_WORDS + k, _mm512_extracti64x4_epi64(moved, 1));
            }
            previous = word;
            word = lanes_shift_right(READ(scratch)[r], 16 - shift);
        }
    }
    const lanes moved = _mm512_shldi_epi16(word, previous, 8);
    store_row(out, WHOLE_WORDS, _mm256_or_si256(_mm512_castsi512_si256(word), middle));
    store_row(out, 2 * WHOLE_WORDS, _mm512_extracti64x4_epi64(moved, 1));
}

static ALWAYS_INLINE lanes load_rows(const uint8_t *in, int k) {
    const lanes low = _mm512_castsi256_si512(load_row(in, k));
    return _mm512_inserti64x4(low, load_row(in, WHOLE_WORDS + k), 1);
}

/* Word k of both strings. Of word WHOLE_WORDS, only the low byte is right. */
static ALWAYS_INLINE lanes load_word(const uint8_t *in, int k) {
    const lanes rows = load_rows(in, k);
    const lanes next = k < WHOLE_WORDS ? load_rows(in, k + 1) : rows;
    return _mm512_mask_shrdi_epi16(rows, HIGH_HALF, rows, next, 8);
}

void poly_unpack_residues(poly *a, const uint8_t in[PK_BYTES], poly *restrict scratch) {
    UNROLL
    for (int r = 0; r < VECTORS; r++) {
        const lanes first = load_word(in, Q_BITS * r >> 4);
        const lanes last = load_word(in, (Q_BITS * r + Q_BITS - 1) >> 4);
        const lanes value = _mm512_shrdv_epi16(first, last, splat(Q_BITS * r & 15));
        WRITE(scratch)[r] = lanes_and(value, splat((1 << Q_BITS) - 1));
    }
    for (int t = 0; t < 6; t++) {
        lanes v[4];
        copy_vectors(v, 1, READ(scratch) + t, 6, 4);
        rows_to_lanes(v);
        copy_vectors(WRITE(a) + t, 6, v, 1, 4);
    }
}

/* Messages. Four vectors fill one row of words, in which an odd row lies two bits above the even
 * one before it. */

static ALWAYS_INLINE lanes join_four(const lanes v[4]) {
    const lanes low = lanes_xor(v[0], lanes_shift_left(v[1], 4));
    return lanes_xor(lanes_xor(low, lanes_shift_left(v[2], 8)), lanes_shift_left(v[3], 12));
}

void poly_pack_message(uint8_t out[MESSAGE_BYTES], const poly *a) {
    for (int i = 0; i < VECTORS; i += 8) {
        lanes even = join_four(READ(a) + i);
        lanes odd = join_four(READ(a) + i + 4);
        exchange_halves(&even, &odd);
        _mm512_storeu_si512(out + 8 * i, lanes_xor(even, lanes_shift_left(odd, 2)));
    }
}

void poly_unpack_message(poly *a, const uint8_t in[MESSAGE_BYTES]) {
    const lanes odd_shift = (lanes)(2 * (word_index() >> 4));
    for (int i = 0; i < VECTORS; i += 4) {
        const lanes row = _mm512_broadcast_i64x4(load_row(in, i >> 2));
        const lanes words = _mm512_srlv_epi16(row, odd_shift);
        UNROLL
        for (int j = 0; j < 4; j++) {
            WRITE(a)[i + j] = lanes_and(lanes_shift_right(words, 4 * j), splat(3));
        }
    }
}
