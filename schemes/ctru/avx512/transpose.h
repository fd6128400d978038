/* Transposing matrices of 16-bit values. A vector has two halves, and four octets of values. */
#ifndef CTRU_AVX512_TRANSPOSE_H
#define CTRU_AVX512_TRANSPOSE_H

#include "common/simd/avx512.h"

enum { MAX_ALPHA = 4 };

/* The 8 by 8 matrix in the first octets of v, and likewise the other three. */
static ALWAYS_INLINE void transpose8(lanes v[8]) {
    lanes a[8];
    lanes b[8];
    UNROLL
    for (int i = 0; i < 8; i += 2) {
        a[i] = _mm512_unpacklo_epi16(v[i], v[i + 1]);
        a[i + 1] = _mm512_unpackhi_epi16(v[i], v[i + 1]);
    }
    UNROLL
    for (int i = 0; i < 4; i++) {
        const int from = i + (i & 2);
        b[2 * i] = _mm512_unpacklo_epi32(a[from], a[from + 2]);
        b[2 * i + 1] = _mm512_unpackhi_epi32(a[from], a[from + 2]);
    }
    UNROLL
    for (int i = 0; i < 4; i++) {
        v[2 * i] = _mm512_unpacklo_epi64(b[i], b[i + 4]);
        v[2 * i + 1] = _mm512_unpackhi_epi64(b[i], b[i + 4]);
    }
}

/* a gets the low halves of both, and b the high ones. */
static ALWAYS_INLINE void exchange_halves(lanes *a, lanes *b) {
    const lanes low = _mm512_shuffle_i64x2(*a, *b, _MM_SHUFFLE(1, 0, 1, 0));
    *b = _mm512_shuffle_i64x2(*a, *b, _MM_SHUFFLE(3, 2, 3, 2));
    *a = low;
}

/* a gets the even octets of both, and b the odd ones; and back. */

static ALWAYS_INLINE void unzip_octets(lanes *a, lanes *b) {
    const lanes even = _mm512_shuffle_i64x2(*a, *b, _MM_SHUFFLE(2, 0, 2, 0));
    *b = _mm512_shuffle_i64x2(*a, *b, _MM_SHUFFLE(3, 1, 3, 1));
    *a = even;
}

static ALWAYS_INLINE void zip_octets(lanes *a, lanes *b) {
    const lanes low =
        _mm512_permutex2var_epi64(*a, _mm512_setr_epi64(0, 1, 8, 9, 2, 3, 10, 11), *b);
    *b = _mm512_permutex2var_epi64(*a, _mm512_setr_epi64(4, 5, 12, 13, 6, 7, 14, 15), *b);
    *a = low;
}

static ALWAYS_INLINE void copy_vectors(lanes *to, int to_stride, const lanes *from, int from_stride,
                                       int count) {
    UNROLL
    for (int i = 0; i < count; i++) {
        to[i * to_stride] = from[i * from_stride];
    }
}

/* Two lists of `count` vectors come to lie side by side, by pieces of half the size; and back. */

static ALWAYS_INLINE void narrow(lanes *v, int count, void shuffle(lanes *, lanes *)) {
    lanes pairs[4 * MAX_ALPHA];
    copy_vectors(pairs, 2, v, 1, count);
    copy_vectors(pairs + 1, 2, v + count, 1, count);
    UNROLL
    for (int i = 0; i < count; i++) {
        shuffle(&pairs[2 * i], &pairs[2 * i + 1]);
    }
    copy_vectors(v, 1, pairs, 1, 2 * count);
}

static ALWAYS_INLINE void widen(lanes *v, int count, void shuffle(lanes *, lanes *)) {
    lanes pairs[4 * MAX_ALPHA];
    copy_vectors(pairs, 1, v, 1, 2 * count);
    UNROLL
    for (int i = 0; i < count; i++) {
        shuffle(&pairs[2 * i], &pairs[2 * i + 1]);
    }
    copy_vectors(v, 1, pairs, 2, count);
    copy_vectors(v + count, 1, pairs + 1, 2, count);
}

/* In the lane form of 256 alpha values, each of 32 blocks has one lane: see RESIDUE_POSITION.
 *
 * The way there starts from the eighths of the list, which fill alpha vectors each. The even
 * eighths go together in an array v of 4 alpha vectors, and so do the odd ones; that is their
 * `parity`. Two steps give each eighth first one half, and then one octet, of the vectors of v. Its
 * four blocks then follow each other in v, and transpose8 does the rest. */

static ALWAYS_INLINE void vectors_to_halves(lanes *v, int alpha) {
    narrow(v, alpha, exchange_halves);
    narrow(v + 2 * alpha, alpha, exchange_halves);
}

static ALWAYS_INLINE void halves_to_octets(lanes *v, int alpha) {
    narrow(v, 2 * alpha, unzip_octets);
}

static ALWAYS_INLINE void octets_to_halves(lanes *v, int alpha) {
    widen(v, 2 * alpha, zip_octets);
}

static ALWAYS_INLINE void halves_to_vectors(lanes *v, int alpha) {
    widen(v, alpha, exchange_halves);
    widen(v + 2 * alpha, alpha, exchange_halves);
}

/* Copies four runs of alpha vectors. Vector j of run i is at i `run` + j `step`. */
typedef struct {
    int run;
    int step;
} spacing;

static ALWAYS_INLINE void load_runs(lanes *v, const lanes *from, spacing apart, int alpha) {
    UNROLL
    for (int i = 0; i < 4; i++) {
        copy_vectors(v + alpha * i, 1, from + apart.run * i, apart.step, alpha);
    }
}

static ALWAYS_INLINE void store_runs(lanes *to, spacing apart, const lanes *v, int alpha) {
    UNROLL
    for (int i = 0; i < 4; i++) {
        copy_vectors(to + apart.run * i, apart.step, v + alpha * i, 1, alpha);
    }
}

/* The rest is what vector/ needs, as in avx2/transpose.h. The two arrays must be distinct. */

static ALWAYS_INLINE void list_to_lanes_strided(lanes *restrict out, int stride,
                                                const lanes *restrict in, int alpha) {
    lanes v[4 * MAX_ALPHA];
    UNROLL
    for (int parity = 0; parity < 2; parity++) {
        load_runs(v, in + alpha * parity, (spacing){2 * alpha, 1}, alpha);
        vectors_to_halves(v, alpha);
        halves_to_octets(v, alpha);
        store_runs(out + 4 * parity * stride, (spacing){stride, 8 * stride}, v, alpha);
    }
    for (int j = 0; j < alpha; j++) {
        copy_vectors(v, 1, out + 8 * j * stride, stride, 8);
        transpose8(v);
        copy_vectors(out + 8 * j * stride, stride, v, 1, 8);
    }
}

static ALWAYS_INLINE void lanes_to_list_strided(lanes *restrict out, const lanes *restrict in,
                                                int stride, int alpha) {
    lanes v[4 * MAX_ALPHA];
    for (int j = 0; j < alpha; j++) {
        copy_vectors(v, 1, in + 8 * j * stride, stride, 8);
        transpose8(v);
        copy_vectors(out + j, 2 * alpha, v, 1, 4);
        copy_vectors(out + j + alpha, 2 * alpha, v + 4, 1, 4);
    }
    UNROLL
    for (int parity = 0; parity < 2; parity++) {
        load_runs(v, out + alpha * parity, (spacing){2 * alpha, 1}, alpha);
        octets_to_halves(v, alpha);
        halves_to_vectors(v, alpha);
        store_runs(out + alpha * parity, (spacing){2 * alpha, 1}, v, alpha);
    }
}

static ALWAYS_INLINE void list_to_lanes(lanes *out, const lanes *in, int alpha) {
    list_to_lanes_strided(out, 1, in, alpha);
}

static ALWAYS_INLINE void lanes_to_list(lanes *out, const lanes *in, int alpha) {
    lanes_to_list_strided(out, in, 1, alpha);
}

#endif
