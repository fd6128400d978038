/* Inversion modulo 2 by Itoh and Tsujii's method, and Newton's iteration from there to q. */
#include "invert.h"

#include "binary.h"
#include "common/ct.h"
#include "vector.h"

enum { HALF = (N + 1) / 2 }; /* 1/2 modulo n */

void binary_mul(binary *r, const binary *a, const binary *b) {
    uint64_t wide[2 * BINARY_WORDS];
    binary_mul_wide(wide, a, b);
    const uint64_t *wrapped = wide + N / 64;
    for (int i = 0; i < BINARY_WORDS; i++) {
        r->words[i] = wide[i] ^ wrapped[i] >> N % 64 ^ wrapped[i + 1] << (64 - N % 64);
    }
    binary_truncate(r);
    ct_wipe(wide, sizeof wide);
}

/* 1/a = a^(2^(n-1) - 2). `power` is a^(2^k - 1), where k runs through the leading bits of n - 2. */
void poly_invert_mod2(poly *r, const poly *a) {
    struct {
        binary a, power, conjugate;
    } s;
    int stride = HALF; /* 2^-k modulo n */

    binary_from_poly(&s.a, a);
    s.power = s.a;
    for (int bit = 30 - __builtin_clz(N - 2); bit >= 0; bit--) {
        binary_permute(&s.conjugate, &s.power, stride);
        binary_mul(&s.power, &s.conjugate, &s.power);
        stride = stride * stride % N;
        if ((N - 2) >> bit & 1) {
            binary_permute(&s.conjugate, &s.power, HALF);
            binary_mul(&s.power, &s.conjugate, &s.a);
            stride = stride * HALF % N;
        }
    }
    binary_permute(&s.conjugate, &s.power, HALF);
    binary_to_poly(r, &s.conjugate);
    ct_wipe(&s, sizeof s);
}

/* From product = 1 + d modulo Phi, where 2^k divides d, makes 1 - d + d^2 modulo 2^(2k+1). There
 * d^2 = 2^2k (d / 2^k)^2 matters only modulo 2, where squaring just moves coefficient i to 2 i. */
static void correction(poly *restrict r, poly *restrict product, int k) {
    poly *d = product;
    poly_mod_phi(d);
    d->c[0]--;
    const vec bit = vec_splat(1 << k);
    for (int i = 0; i < HALF; i += WIDTH) {
        vec_store_zipped(r->c + 2 * i, (vec_load(d->c + i) & bit) * bit,
                         (vec_load(d->c + HALF + i) & bit) * bit);
    }
    poly_truncate(r, N);
    poly_subtract(r, r, d);
    r->c[0]++;
}

/* Multiplies r, the first factor of the last product, by one that is 1 modulo 2^k. Where bytes are
 * faster, it leaves out those k bits. */
static void apply(poly *restrict r, poly *restrict factor, int k, int bits, workspace *w) {
    if (!BYTE_PRODUCTS) {
        poly_mul(r, r, factor, w);
        return;
    }
    for (int i = 0; i < N; i += WIDTH) {
        vec_store(factor->c + i, vec_load(factor->c + i) >> k);
    }
    poly_mul_hinted(factor, r, factor, (hints){.bits = bits - k, .same_a = true}, w);
    for (int i = 0; i < N; i += WIDTH) {
        vec_store(r->c + i, vec_load(r->c + i) + (vec_load(factor->c + i) << k));
    }
}

/* The free square takes a step from k correct bits to 2 k + 1, so three steps reach 15. */
void poly_invert_mod_q(poly *restrict r, const poly *restrict a, workspace *w) {
    struct {
        poly product, factor;
    } s;
    poly_invert_mod2(r, a);
    for (int k = 1; k < LOG_Q; k = 2 * k + 1) {
        const int bits = 2 * k + 1 < LOG_Q ? 2 * k + 1 : LOG_Q;
        poly_mul_hinted(&s.product, r, a, (hints){.bits = bits}, w);
        correction(&s.factor, &s.product, k);
        apply(r, &s.factor, k, bits, w);
    }
    ct_wipe(&s, sizeof s);
}
