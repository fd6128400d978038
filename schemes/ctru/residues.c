/* Products and inverses in the NTT domain.
 *
 * Inversion finds for each residue a an adjugate, whose product with a is a scalar norm, and then
 * inverts all norms with one exponentiation. It reads every value as being in Montgomery form. */
#include "common/ct.h"

#ifndef PARAM_NTT_NONE

#include "residues.h" /* kernel code */

/* k = CORE 2^HALVINGS. */
#define CORE (RESIDUE_LENGTH % 3 == 0 ? 3 : 1)
enum { HALVINGS = (K % 2 == 0) + (K % 4 == 0) + (K % 8 == 0) };
enum { SMALL_PRODUCT = SMALL * SMALL / 65536 };

_Static_assert(CORE << HALVINGS == K, "k must be 2, 3, 4, 6 or 8");
_Static_assert(SMALL >= K * SMALL_PRODUCT + Q / 2 + 1, "products must stay small");
_Static_assert(SMALL_PRODUCT + Q / 2 + 1 < Q, "a product that is 0 mod q must be 0");

void poly_montgomery(poly *r, const poly *a) {
    residues_montgomery(r, a);
}

void poly_multiply(poly *r, const poly *a, const poly *b) {
    residues_multiply(r, a, b);
}

static ALWAYS_INLINE lanes negate_if(bool needed, lanes x) {
    return lanes_choose(needed, lanes_sub(splat(0), x), x);
}

/* b(x^2) = a(x) a(-x), where a has length k. */
static ALWAYS_INLINE void halve(lanes *b, const lanes *a, int k, twiddle omega) {
    lanes room[2 * K];
    lanes conjugate[K];
    const lanes *extended = residue_extend(room, a, k, omega);
    UNROLL
    for (int i = 0; i < k; i++) {
        conjugate[i] = negate_if(i & 1, a[i]);
    }
    UNROLL
    for (int i = 0; i < k / 2; i++) {
        b[i] = lanes_convolve(extended + 2 * i, conjugate, k);
    }
}

/* Turns the adjugate of that b into the adjugate of a, by a product with a(-x). */
static ALWAYS_INLINE void unhalve(lanes *adjugate, const lanes *a, int k, twiddle omega) {
    lanes parts[2][K];
    UNROLL
    for (int i = 0; i < k; i++) {
        parts[i & 1][i >> 1] = negate_if(i & 1, a[i]);
    }
    if (k > 2) { /* the adjugate of a scalar is 1 */
        residue_multiply(parts[0], adjugate, parts[0], k / 2, omega, false);
        residue_multiply(parts[1], adjugate, parts[1], k / 2, omega, false);
    }
    UNROLL
    for (int i = 0; i < k; i++) {
        adjugate[i] = parts[i & 1][i >> 1];
    }
}

#if CORE == 3
/* (a b - c d) / R. */
static ALWAYS_INLINE lanes minor(lanes a, lanes b, lanes c, lanes d) {
    const lanes left[2] = {negate_if(true, c), a};
    const lanes right[2] = {b, d};
    return lanes_convolve(left + 1, right, 2);
}

/* Cramer's rule; returns the norm. */
static ALWAYS_INLINE lanes core_adjugate(lanes *adjugate, const lanes *a, twiddle omega) {
    lanes room[2 * K];
    const lanes *e = residue_extend(room, a, 3, omega);
    adjugate[0] = minor(e[0], e[0], e[-1], e[1]);
    adjugate[1] = minor(e[-1], e[2], e[0], e[1]);
    adjugate[2] = minor(e[1], e[1], e[0], e[2]);
    return lanes_convolve(e, adjugate, 3);
}
#endif

/* Any a; returns the norm. The outputs are small, and `adjugate` may be a. */
static ALWAYS_INLINE lanes residue_adjugate(lanes *adjugate, const lanes *a, twiddle omega) {
    lanes tower[HALVINGS + 1][K];
    UNROLL
    for (int i = 0; i < K; i++) {
        tower[0][i] = lanes_reduce(a[i]);
    }
    UNROLL
    for (int h = 0; h < HALVINGS; h++) {
        halve(tower[h + 1], tower[h], K >> h, omega);
    }
#if CORE == 3
    const lanes norm = core_adjugate(adjugate, tower[HALVINGS], omega);
#else
    const lanes norm = tower[HALVINGS][0];
#endif
    UNROLL
    for (int h = HALVINGS - 1; h >= 0; h--) {
        unhalve(adjugate, tower[h], K >> h, omega);
    }
    return norm;
}

/* x^(q - 2). From the low bit up, the products do not hold up the squarings. */
static ALWAYS_INLINE lanes lanes_invert(lanes x) {
    lanes power = x;
    UNROLL
    for (int bit = 1; bit < Q_BITS; bit++) {
        x = lanes_multiply(x, x);
        if ((Q - 2) >> bit & 1) {
            power = lanes_multiply(power, x);
        }
    }
    return power;
}

bool poly_invert(poly *r, const poly *a) {
    /* Node i is the product of nodes 2i and 2i + 1; unlike a chain, a tree has little latency. */
    lanes tree[2 * GROUPS];
    lanes *norms = tree + GROUPS;

    for (int g = 0; g < GROUPS; g++) {
        norms[g] = residue_adjugate(WRITE(r) + K * g, READ(a) + K * g, group_omega(g));
    }
    for (int i = GROUPS - 1; i >= 1; i--) {
        tree[i] = lanes_multiply(tree[2 * i], tree[2 * i + 1]);
    }
    const bool invertible = lanes_all_nonzero(tree[1]);
    tree[1] = lanes_invert(tree[1]);
    for (int i = 1; i < GROUPS; i++) {
        const lanes left = tree[2 * i];
        tree[2 * i] = lanes_multiply(tree[2 * i + 1], tree[i]);
        tree[2 * i + 1] = lanes_multiply(left, tree[i]);
    }
    for (int g = 0; g < GROUPS; g++) {
        const lanes inverse = norms[g];
        UNROLL
        for (int i = K * g; i < K * g + K; i++) {
            WRITE(r)[i] = lanes_multiply(READ(r)[i], inverse);
        }
    }
    ct_wipe(tree, sizeof tree);
    return invertible;
}

#endif
