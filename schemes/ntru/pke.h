/* The one-way function under both KEMs. */
#ifndef NTRU_PKE_H
#define NTRU_PKE_H

#include "multiply.h"
#include "spaces.h"

/* A secret key starts with f and its inverse modulo 3. */
enum { SK_F = 0, SK_FP = TRIT_BYTES, SK_REST = 2 * TRIT_BYTES };

/* For the caller to wipe. */
typedef struct {
    workspace products;
    poly spare;
} pke_scratch;

/* Algorithm 2, with the factor 3 in h. c may be h. */
static inline void pke_encrypt(poly *c, const poly *h, const poly *r, const poly *m,
                               pke_scratch *s) {
    poly_mul(c, h, r, &s->products);
    space_lift(&s->spare, m);
    poly_add(c, c, &s->spare);
}

/* Algorithm 3. */
static inline void pke_decrypt(poly *m, const poly *c, const uint8_t *sk, pke_scratch *s) {
    poly_unpack_3(&s->spare, sk + SK_F);
    poly_mul(m, c, &s->spare, &s->products);
    poly_mod3(m);
    poly_unpack_3(&s->spare, sk + SK_FP);
    poly_mul_hinted(m, m, &s->spare, (hints){.bound = 1}, &s->products);
    poly_mod3_phi(m);
}

#endif
