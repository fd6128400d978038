/* The schoolbook product in the scheme's ring. The includer defines `word`, an unsigned type, and
 * the product is modulo the size of that. */
#ifndef CTRU_REF_SCHOOLBOOK_H
#define CTRU_REF_SCHOOLBOOK_H

#include "common/compiler.h"
#include "common/ct.h"
#include "poly.h"

/* The product over Z[x], for coefficients of at most 2^14 in magnitude. w starts as zero. */
static ALWAYS_INLINE void schoolbook(word w[2 * N], const poly *a, const poly *b) {
    /* Two rows at a time halve the loads and stores of w. */
    int16_t padded[N + 16] = {0};
    memcpy(padded + 1, a->c, sizeof a->c);
    for (int i = 0; i + 1 < N; i += 2) {
        for (int j = 0; j <= N; j++) {
            w[i + j] += (word)(b->c[i] * padded[j + 1] + b->c[i + 1] * padded[j]);
        }
    }
    for (int j = 0; N % 2 == 1 && j < N; j++) {
        w[N - 1 + j] += (word)(b->c[N - 1] * a->c[j]);
    }
    ct_wipe(padded, sizeof padded);
}

/* Reduces such a product into its first n words. */
static ALWAYS_INLINE void fold(word w[2 * N]) {
#if defined(PARAM_RING_NEGACYCLIC) /* x^n = -1 */
    for (int i = 0; i < N; i++) {
        w[i] -= w[i + N];
    }
#elif defined(PARAM_RING_NTRUPRIME) /* x^n = x + 1 */
    w[0] += w[N];
    for (int i = 1; i < N; i++) {
        w[i] += (word)(w[i + N] + w[i + N - 1]);
    }
#else                               /* x^n = x^(n/2) - 1, and x^(3n/2) = -1 */
    for (int i = 0; i < N / 2; i++) {
        w[i] -= (word)(w[i + N] + w[i + N + N / 2]);
        w[i + N / 2] += w[i + N];
    }
#endif
}

#endif
