/* Algorithms 9 and 10 of FIPS 203 on 16 or 32 vectors of 16 coefficients.
 *
 * The outer layers pair whole vectors. The inner ones work within two neighbouring vectors, seen as
 * 16 words of 32 bits with index bits b3 b2 b1 b0. Shuffles bring the bit that a layer splits on
 * into the choice of vector, and end in the standard order again:
 *
 *                       vector   position in it
 *   in memory             b3       b2 b1 b0
 *   swap_halves           b2       b3 b1 b0      inner layer 0
 *   interleave            b1       b3 b0 b2      inner layer 1
 *   interleave            b0       b3 b2 b1      inner layer 2
 *   interleave            b2       b3 b1 b0
 *   swap_halves           b3       b2 b1 b0
 *
 * The full NTT has an inner layer 3, which splits the words. It follows layer 2 between two calls
 * of swap_lanes, which exchanges b0 with the half of the word.
 */
#include "avx2/twiddles.h"

#include "vector/butterflies.h" /* kernel code */

/* The shuffles act on the four pairs of neighbours among eight vectors. */

static ALWAYS_INLINE void swap_halves(lanes v[GROUP]) {
    UNROLL
    for (int i = 0; i < GROUP; i += 2) {
        const lanes low = _mm256_inserti128_si256(v[i], _mm256_castsi256_si128(v[i + 1]), 1);
        v[i + 1] = _mm256_permute2x128_si256(v[i], v[i + 1], 0x31);
        v[i] = low;
    }
}

static ALWAYS_INLINE void interleave(lanes v[GROUP]) {
    UNROLL
    for (int i = 0; i < GROUP; i += 2) {
        const lanes low = _mm256_unpacklo_epi32(v[i], v[i + 1]);
        v[i + 1] = _mm256_unpackhi_epi32(v[i], v[i + 1]);
        v[i] = low;
    }
}

static ALWAYS_INLINE void deinterleave(lanes v[GROUP]) {
    UNROLL
    for (int i = 0; i < GROUP; i += 2) {
        const __m256 x = _mm256_castsi256_ps(v[i]);
        const __m256 y = _mm256_castsi256_ps(v[i + 1]);
        v[i] = _mm256_castps_si256(_mm256_shuffle_ps(x, y, 0x88));
        v[i + 1] = _mm256_castps_si256(_mm256_shuffle_ps(x, y, 0xDD));
    }
}

static ALWAYS_INLINE void swap_lanes(lanes v[GROUP]) {
    UNROLL
    for (int i = 0; i < GROUP; i += 2) {
        const lanes even = _mm256_blend_epi16(v[i], _mm256_slli_epi32(v[i + 1], 16), 0xAA);
        v[i + 1] = _mm256_blend_epi16(_mm256_srli_epi32(v[i], 16), v[i + 1], 0xAA);
        v[i] = even;
    }
}

static ALWAYS_INLINE void forward_group(lanes *f, int first) {
    lanes v[GROUP];
    copy_group(v, f + first);
    forward_outer(v, first, GROUP, 1, TOP_LAYERS + 1);
    forward_outer(v, first, GROUP, 1, TOP_LAYERS + 2);
    forward_outer(v, first, GROUP, 1, TOP_LAYERS + 3);
    swap_halves(v);
    forward_inner(v, first, 0);
    interleave(v);
    forward_inner(v, first, 1);
    interleave(v);
    forward_inner(v, first, 2);
    if (INNER_LAYERS == 4) {
        swap_lanes(v);
        forward_inner(v, first, INNER_LAYERS - 1);
        swap_lanes(v);
    }
    interleave(v);
    swap_halves(v);
    copy_group(f + first, v);
}

static ALWAYS_INLINE void inverse_group(lanes *f, int first) {
    lanes v[GROUP];
    copy_group(v, f + first);
    swap_halves(v);
    deinterleave(v);
    if (INNER_LAYERS == 4) {
        swap_lanes(v);
        inverse_inner(v, first, INNER_LAYERS - 1);
        swap_lanes(v);
    }
    inverse_inner(v, first, 2);
    deinterleave(v);
    inverse_inner(v, first, 1);
    deinterleave(v);
    inverse_inner(v, first, 0);
    swap_halves(v);
    inverse_outer(v, first, GROUP, 1, TOP_LAYERS + 3);
    inverse_outer(v, first, GROUP, 1, TOP_LAYERS + 2);
    inverse_outer(v, first, GROUP, 1, TOP_LAYERS + 1);
    copy_group(f + first, v);
}

static void forward_part(lanes *f) {
    forward_outer(f, 0, VECTORS, 1, 1);
    if (TOP_LAYERS == 2) {
        forward_outer(f, 0, VECTORS, 1, 2);
    }
    for (int first = 0; first < VECTORS; first += 2 * GROUP) {
        forward_group(f, first);
        forward_group(f, first + GROUP);
    }
}

static void inverse_part(lanes *f) {
    for (int first = 0; first < VECTORS; first += 2 * GROUP) {
        inverse_group(f, first);
        inverse_group(f, first + GROUP);
    }
    if (TOP_LAYERS == 2) {
        inverse_outer(f, 0, VECTORS, 1, 2);
    }
    inverse_last_layer(f);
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
