/* Products and inverses modulo q without an NTT, in any of the three rings. */
#include "common/simd/ref.h"

#include "poly.h"

#if IS_POWER_OF_TWO(PARAM_Q)

typedef uint16_t word;

static ALWAYS_INLINE int16_t reduce_word(word x) {
    return (int16_t)(x & (Q - 1));
}

#else

typedef uint32_t word;

enum { Q_INVERSE = INVERSE_MOD_R(Q), R_SQUARED = MONTGOMERY(65536 % Q, Q) };

/* a b / R. It is below q in magnitude if b is. */
static ALWAYS_INLINE int16_t multiply(int16_t a, int16_t b) {
    return mod_multiply(a, b, (int16_t)(b * Q_INVERSE), Q);
}

/* To [0, q). The word is a signed sum of at most 2n products of 13 by 5 bits, so below 2^30. */
static ALWAYS_INLINE int16_t reduce_word(word x) {
    return mod_nonnegative(multiply(mod_divide_by_r((int32_t)x, Q, Q_INVERSE), R_SQUARED), Q);
}

#endif

#include "ref/schoolbook.h" /* kernel code */

void poly_mul_q(poly *a, const poly *b) {
    word w[2 * N] = {0};
    schoolbook(w, a, b);
    fold(w);
    for (int i = 0; i < N; i++) {
        a->c[i] = reduce_word(w[i]);
    }
    ct_wipe(w, sizeof w);
}

#if IS_POWER_OF_TWO(PARAM_Q)

static void subtract_from_two(poly *r, const poly *a) {
    for (int i = 0; i < N; i++) {
        r->c[i] = reduce_word((word)(2 * (i == 0) - a->c[i]));
    }
}

/* Newton's method. 2 - f is right modulo 4, and each step r (2 - f r) doubles the right bits. */
bool poly_invert_f(poly *r, const poly *f) {
    poly correction;
    subtract_from_two(r, f);
    for (int bits = 2; bits < Q_BITS; bits *= 2) {
        correction = *r;
        poly_mul_q(&correction, f);
        subtract_from_two(&correction, &correction);
        poly_mul_q(r, &correction);
    }
    ct_wipe(&correction, sizeof correction);
    return true;
}

#else

enum { LENGTH = (N + 8) / 8 * 8 }; /* n + 1 coefficients, in a length that compilers vectorise */

/* The ring's modulus, from its highest coefficient down. */
static void set_modulus(int16_t a[LENGTH]) {
    a[0] = 1;
#if defined(PARAM_RING_NEGACYCLIC)
    a[N] = 1;
#elif defined(PARAM_RING_NTRUPRIME)
    a[N - 1] = -1;
    a[N] = -1;
#else
    a[N / 2] = -1;
    a[N] = 1;
#endif
}

/* Swaps a and b under the mask, and then replaces b by (a0 b - b0 a) / R. With a0 and b0 below q,
 * that is below 2q in magnitude. */
static void eliminate(int16_t *restrict a, int16_t *restrict b, int16_t swap, int16_t a0,
                      int16_t b0) {
    for (int i = 0; i < LENGTH; i++) {
        const int16_t change = lanes_and(swap, lanes_xor(a[i], b[i]));
        a[i] = lanes_xor(a[i], change);
        b[i] = lanes_sub(multiply(lanes_xor(b[i], change), a0), multiply(a[i], b0));
    }
}

/* R^2 / x, as x^(q - 2) in Montgomery form. */
static int16_t invert_scalar(int16_t x) {
    int16_t power = x;
    for (int bit = 1; bit < Q_BITS; bit++) {
        x = multiply(x, x);
        if ((Q - 2) >> bit & 1) {
            power = multiply(power, x);
        }
    }
    return power;
}

/* 2n - 1 division steps, after Bernstein and Yang, "Fast constant-time gcd computation and modular
 * inversion", section 6. a and b start as the reversed modulus and f, and u and v are their
 * multiples of f. A step scales b and v alike, so the factors 1/R do no harm. */
bool poly_invert_f(poly *r, const poly *f) {
    struct {
        int16_t a[LENGTH];
        int16_t b[LENGTH];
        int16_t u[LENGTH];
        int16_t v[LENGTH];
    } s = {.v = {1}};
    const size_t all_but_one = (LENGTH - 1) * sizeof(int16_t);
    int16_t delta = 1;

    set_modulus(s.a);
    for (int i = 0; i < N; i++) {
        s.b[N - 1 - i] = f->c[i];
    }
    for (int step = 0; step < 2 * N - 1; step++) {
        /* Reduced, a multiple of q is 0. */
        const int16_t a0 = mod_reduce(s.a[0], Q, BARRETT(Q));
        const int16_t b0 = mod_reduce(s.b[0], Q, BARRETT(Q));
        const int16_t nonzero = lanes_xor(lanes_less(0, b0), lanes_less(b0, 0));
        const int16_t swap = lanes_and(lanes_less(0, delta), nonzero);
        const int16_t pivot = lanes_select(swap, b0, a0);
        const int16_t other = lanes_select(swap, a0, b0);
        delta = (int16_t)(1 + lanes_select(swap, (int16_t)-delta, delta));

        memmove(s.u + 1, s.u, all_but_one);
        s.u[0] = 0;
        eliminate(s.u, s.v, swap, pivot, other);
        eliminate(s.a, s.b, swap, pivot, other);
        memmove(s.b, s.b + 1, all_but_one);
        s.b[LENGTH - 1] = 0;
    }
    const int16_t scale = multiply(invert_scalar(mod_reduce(s.a[0], Q, BARRETT(Q))), 1);
    for (int i = 0; i < N; i++) {
        r->c[i] = mod_nonnegative(multiply(s.u[N - 1 - i], scale), Q);
    }
    ct_wipe(&s, sizeof s);
    return !lanes_all_nonzero(delta);
}

#endif
