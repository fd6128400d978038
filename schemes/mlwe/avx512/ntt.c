/* Algorithms 9 and 10 of FIPS 203 on 8 or 16 vectors of 32 coefficients, all in registers.
 *
 * The outer layers pair whole vectors. The inner ones work within two neighbouring vectors, seen as
 * 32 words of 32 bits with index bits b4 to b0. Each interleaving rotates those bits, which brings
 * the one that the next layer splits on into the choice of vector:
 *
 *                       vector   position in it
 *   in memory             b4       b3 b2 b1 b0
 *   interleave            b3       b2 b1 b0 b4      inner layer 0
 *   interleave            b2       b1 b0 b4 b3      inner layer 1
 *   interleave            b1       b0 b4 b3 b2      inner layer 2
 *   interleave            b0       b4 b3 b2 b1      inner layer 3
 *   interleave            b4       b3 b2 b1 b0
 *
 * The full NTT has an inner layer 4, which splits the words. It follows layer 3 between two calls
 * of swap_lanes, which exchanges b0 with the half of the word.
 */
#include "avx512/twiddles.h"

#include "vector/butterflies.h" /* kernel code */

/* The shuffles act on the four pairs of neighbours among eight vectors. */

static ALWAYS_INLINE void select_words(lanes v[GROUP], dword_vector first, dword_vector second) {
    UNROLL
    for (int i = 0; i < GROUP; i += 2) {
        const lanes x = v[i];
        v[i] = _mm512_permutex2var_epi32(x, (lanes)first, v[i + 1]);
        v[i + 1] = _mm512_permutex2var_epi32(x, (lanes)second, v[i + 1]);
    }
}

static ALWAYS_INLINE void interleave(lanes v[GROUP]) {
    const dword_vector low = (dword_index() >> 1) + (dword_index() & 1) * 16;
    select_words(v, low, low + 8);
}

static ALWAYS_INLINE void deinterleave(lanes v[GROUP]) {
    select_words(v, 2 * dword_index(), 2 * dword_index() + 1);
}

static ALWAYS_INLINE void swap_lanes(lanes v[GROUP]) {
    UNROLL
    for (int i = 0; i < GROUP; i += 2) {
        transpose_neighbours(&v[i], &v[i + 1]);
    }
}

static ALWAYS_INLINE void forward_group(lanes v[GROUP], int first) {
    interleave(v);
    UNROLL
    for (int inner = 0; inner < WORD_LAYERS; inner++) {
        forward_inner(v, first, inner);
        if (inner == WORD_LAYERS - 1 && INNER_LAYERS > WORD_LAYERS) {
            swap_lanes(v);
            forward_inner(v, first, WORD_LAYERS);
            swap_lanes(v);
        }
        interleave(v);
    }
}

static ALWAYS_INLINE void inverse_group(lanes v[GROUP], int first) {
    deinterleave(v);
    if (INNER_LAYERS > WORD_LAYERS) {
        swap_lanes(v);
        inverse_inner(v, first, WORD_LAYERS);
        swap_lanes(v);
    }
    UNROLL
    for (int inner = WORD_LAYERS - 1; inner >= 0; inner--) {
        inverse_inner(v, first, inner);
        deinterleave(v);
    }
}

static ALWAYS_INLINE void copy_part(lanes *to, const lanes *from) {
    UNROLL
    for (int first = 0; first < VECTORS; first += GROUP) {
        copy_group(to + first, from + first);
    }
}

static NEVER_INLINE void forward_part(lanes *f) {
    lanes v[VECTORS];
    copy_part(v, f);
    UNROLL
    for (int layer = 1; layer <= OUTER_LAYERS; layer++) {
        forward_outer(v, 0, VECTORS, 1, layer);
    }
    UNROLL
    for (int first = 0; first < VECTORS; first += GROUP) {
        forward_group(v + first, first);
    }
    copy_part(f, v);
}

static NEVER_INLINE void inverse_part(lanes *f) {
    lanes v[VECTORS];
    copy_part(v, f);
    UNROLL
    for (int first = 0; first < VECTORS; first += GROUP) {
        inverse_group(v + first, first);
    }
    UNROLL
    for (int layer = OUTER_LAYERS; layer > 1; layer--) {
        inverse_outer(v, 0, VECTORS, 1, layer);
    }
    inverse_last_layer(v);
    copy_part(f, v);
}

void poly_ntt(poly *a) {
    for (int part = 0; part < PARTS; part++) {
        forward_part((lanes *)(a->c + part * PART));
    }
}

void poly_inverse_ntt(poly *a) {
    for (int part = 0; part < PARTS; part++) {
        inverse_part((lanes *)(a->c + part * PART));
    }
}
