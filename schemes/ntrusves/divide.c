/* Division by way of the norm, in a fixed sequence of about 15 products.
 *
 * The product of the conjugates w(X^k), 0 < k < N, is fixed by every X -> X^k. So it is u + v Phi,
 * with Phi = 1 + X + ... + X^(N-1), and easy to invert. Pairing k with -k makes every partial
 * product symmetric (s_i = s_(N-i)), so that half of its coefficients are enough. */
#include "common/ct.h"
#include "poly.h"

enum { HALF = (N - 1) / 2, GENERATOR = PARAM_GENERATOR };

/* For |a|, |b| <= q; the result is at most DENSE_BOUND in magnitude. */
static ALWAYS_INLINE int16_t times(int16_t a, int16_t b) {
    return mod_multiply(mod_divide_by_r(a * b, Q, Q_INVERSE), R_SQUARED, R_SQUARED_COMPANION, Q);
}

/* a^(q - 2), which is 1/a, or 0 for 0. */
static int16_t reciprocal(int16_t a) {
    int16_t power = 1;
    for (unsigned exponent = Q - 2; exponent > 0; exponent >>= 1) {
        if (exponent & 1) {
            power = times(power, a);
        }
        a = times(a, a);
    }
    return power;
}

/* x mod N for x < 2^20, without a division instruction. */
static uint32_t exponent_residue(uint32_t x) {
    return x - N * (uint32_t)(x * (UINT32_MAX / (uint64_t)N + 1) >> 32);
}

/* Completes a symmetric polynomial from its coefficients 0 to HALF. */
static void mirror(poly *s) {
    for (size_t i = 1; i <= HALF; i++) {
        s->c[N - i] = s->c[i];
    }
}

/* c = s(X^(1/k)) for a symmetric s. */
static void conjugate(poly *restrict c, const poly *restrict s, uint32_t k) {
    for (uint32_t i = 0, from = 0; i <= HALF; i++) {
        c->c[i] = s->c[from];
        from = from + k < N ? from + k : from + k - N;
    }
    mirror(c);
}

/* c = a(X) b(1/X), where that is symmetric. */
static void symmetric_product(poly *c, const poly *a, const poly *b) {
    poly_correlate(c, a, b, HALF + 1);
    mirror(c);
}

/* From [0, q) to within DENSE_BOUND. */
static void centre(poly *restrict c, const poly *restrict a) {
    for (size_t i = 0; i < PADDED; i++) {
        c->c[i] = (int16_t)(a->c[i] - (((int16_t)(Q / 2 - a->c[i]) >> 15) & Q));
    }
}

/* The product of the conjugates of s other than s itself, by Itoh and Tsujii's chain. */
static void other_conjugates(poly *product, const poly *s, poly *scratch) {
    /* `product` has the conjugates 0 to m - 1, for m the leading bits of HALF - 1, and k is the
     * m-th power of the generator. */
    uint32_t k = GENERATOR;
    *product = *s;
    for (int bit = 30 - __builtin_clz(HALF - 1); bit >= 0; bit--) {
        conjugate(scratch, product, k);
        symmetric_product(product, product, scratch);
        k = exponent_residue(k * k);
        if ((HALF - 1) >> bit & 1) {
            conjugate(scratch, s, k);
            symmetric_product(product, product, scratch);
            k = exponent_residue(k * GENERATOR);
        }
    }
    conjugate(scratch, product, GENERATOR);
    *product = *scratch;
}

/* c = a / (u + v Phi). As a Phi = a(1) Phi, that is (a - a(1) v Phi / (u + v N)) / u. */
static bool divide_by_norm(poly *restrict c, const poly *restrict a, const poly *norm) {
    int32_t sum = 0;
    for (size_t i = 0; i < N; i++) {
        sum += a->c[i];
    }
    const int16_t a_at_one = times(mod_divide_by_r(sum, Q, Q_INVERSE), 65536 % Q);
    const int16_t v = norm->c[1];
    const int16_t u = residue((uint16_t)(norm->c[0] - v + 2 * Q));
    const int16_t norm_at_one = residue((uint16_t)(u + times(v, N % Q) + Q));
    const int16_t both = reciprocal(times(u, norm_at_one));
    const int16_t scale = times(both, norm_at_one);
    const int16_t shift = times(times(a_at_one, v), both);
    for (size_t i = 0; i < PADDED; i++) {
        c->c[i] = residue((uint16_t)(times(a->c[i], scale) - shift + 2 * Q));
    }
    return both != 0;
}

bool poly_divide(poly *c, const poly *a, const poly *w) {
    struct {
        poly numerator, pair, others, scratch;
    } s;
    centre(&s.numerator, a);
    centre(&s.pair, w);
    s.scratch = s.pair;
    poly_correlate(&s.numerator, &s.numerator, &s.pair, N);
    symmetric_product(&s.pair, &s.pair, &s.pair);
    other_conjugates(&s.others, &s.pair, &s.scratch);
    poly_correlate(&s.numerator, &s.numerator, &s.others, N);
    poly_correlate(&s.pair, &s.pair, &s.others, 2);
    const bool invertible = divide_by_norm(c, &s.numerator, &s.pair);
    ct_wipe(&s, sizeof s);
    return invertible;
}

void poly_multiply(poly *c, const poly *a, const poly *b) {
    poly s[2];
    centre(&s[0], b);
    s[1] = s[0];
    for (size_t i = 1; i < N; i++) {
        s[1].c[i] = s[0].c[N - i];
    }
    centre(&s[0], a);
    poly_correlate(&s[0], &s[0], &s[1], N);
    for (size_t i = 0; i < PADDED; i++) {
        c->c[i] = mod_nonnegative(s[0].c[i], Q);
    }
    ct_wipe(s, sizeof s);
}
