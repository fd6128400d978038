/* The product modulo a power of two q2, by schoolbook. Sums may wrap, since q2 divides 2^16. */
#include "poly.h"

#if PARAM_Q2 != PARAM_Q

#include "common/ct.h"

void poly_mul_q2(poly *c, const poly *f) {
    enum { HALF = N / 2 };
    uint16_t w[2 * N] = {0};
    /* Two rows at a time halve the loads and stores of w. */
    int16_t padded[N + 16] = {0};
    memcpy(padded + 1, c->c, sizeof c->c);
    for (int i = 0; i < N; i += 2) {
        for (int j = 0; j <= N; j++) {
            w[i + j] = (uint16_t)(w[i + j] + f->c[i] * padded[j + 1] + f->c[i + 1] * padded[j]);
        }
    }
    /* x^n = x^(n/2) - 1, and x^(3n/2) = -1. */
    for (int i = 0; i < HALF; i++) {
        c->c[i] = (int16_t)((w[i] - w[i + N] - w[i + N + HALF]) & (Q2 - 1));
        c->c[i + HALF] = (int16_t)((w[i + HALF] + w[i + N]) & (Q2 - 1));
    }
    ct_wipe(w, sizeof w);
}

#endif
