/* The product modulo a power of two, by the multi-moduli NTT: modulo q, modulo a second prime
 * p, and from these two over the integers. This file's ring is the one modulo p.
 * Include second_prime.h first, and then the back end's ntt.h. */
#ifndef CTRU_VECTOR_MUL_Q2_H
#define CTRU_VECTOR_MUL_Q2_H

#include "common/ct.h"
#include "residues.h"
#include "spills.h"

_Static_assert(PRODUCT_LIMIT <= CRT_LIMIT(RING_Q), "the product does not fit the two primes");

/* 1/p = p^(q - 2) modulo q, by the 13 bits of the exponent from the top. */
#define FERMAT_STEP(x, bit) ((x) * (x) % Q * ((Q - 2) >> (bit) & 1 ? RING_Q : 1) % Q)
#define FERMAT_STEPS(x, bit) FERMAT_STEP(FERMAT_STEP(FERMAT_STEP(x, (bit) + 2), (bit) + 1), bit)
enum {
    POWER_12 = FERMAT_STEP(1, 12),
    POWER_9 = FERMAT_STEPS(POWER_12, 9),
    POWER_6 = FERMAT_STEPS(POWER_9, 6),
    POWER_3 = FERMAT_STEPS(POWER_6, 3),
    P_INVERSE = FERMAT_STEPS(POWER_3, 0),

    /* What is left for the residue modulo p in a difference, which a large q forces to reduce. */
    ROOM = INT16_MAX - 2 * PRODUCT_BOUND(Q) - Q,
    RECOMBINE_REDUCES = (int)INVERSE_OUTPUT > ROOM,
};

_Static_assert(1 == RING_Q * P_INVERSE % Q, "q must be a prime");
_Static_assert((int)REDUCED <= ROOM, "recombining overflows");

static NEVER_INLINE void second_ntt(poly *r, const poly *a) {
    ntt_forward(WRITE(r), READ(a), ALPHA);
}

/* Overwrites the residues of f and c. */
static IN_SEPARATE_FRAME void second_product(poly *r, poly *f, poly *c) {
    residues_montgomery(f, f);
    residues_multiply(c, f, c);
    ntt_inverse(WRITE(r), WRITE(c), ALPHA);
}

/* The integer is u + p t, where t = (v - u) / p modulo q and |t| < q/2. To find that t exactly,
 * t + (q - 1)/2 is brought into [0, q). */
static ALWAYS_INLINE lanes recombine(lanes u, lanes v) {
    enum { W = MONTGOMERY(P_INVERSE, Q), HALF_P = Q / 2 * RING_Q };
    u = lanes_reduce_if(RECOMBINE_REDUCES, u);
    const lanes difference = lanes_add(lanes_sub(v, u), splat(HALF_P % Q));
    const lanes t = lanes_mod_nonnegative(
        lanes_mod_multiply(difference, splat(W), splat(W * (int)INVERSE_MOD_R(Q)), Q), Q);
    return lanes_sub(lanes_add(u, lanes_low(t, splat(RING_Q))), splat(HALF_P));
}

void poly_mul_q2(poly *c, const poly *f) {
    struct {
        poly f;
        poly product;
        poly mod_p;
    } secret;

    for (int i = 0; i < VECTORS; i++) { /* centring c halves the product */
        const lanes top_bit = splat(1 << (PRODUCT_BITS - 1));
        WRITE(c)[i] = lanes_sub(lanes_xor(READ(c)[i], top_bit), top_bit);
    }
    second_ntt(&secret.f, f);
    second_ntt(&secret.product, c);
    second_product(&secret.mod_p, &secret.f, &secret.product);

    poly_ntt(&secret.f, f);
    poly_ntt(&secret.product, c);
    poly_montgomery(&secret.f, &secret.f);
    poly_multiply(&secret.product, &secret.f, &secret.product);
    poly_inverse_ntt(c, &secret.product);

    for (int i = 0; i < VECTORS; i++) {
        const lanes product = recombine(READ(&secret.mod_p)[i], READ(c)[i]);
        WRITE(c)[i] = lanes_and(product, splat(PRODUCT_MODULUS - 1));
    }
    wipe_spills(KERNEL_FRAME_BYTES);
    ct_wipe(&secret, sizeof secret);
}

#endif
