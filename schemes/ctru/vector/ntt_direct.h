/* The mixed-radix and radix-2 NTTs, on all n coefficients at once.
 * Include the back end's ntt.h first. */
#ifndef CTRU_VECTOR_NTT_DIRECT_H
#define CTRU_VECTOR_NTT_DIRECT_H

#include "lanes.h"

void poly_ntt(poly *r, const poly *a) {
    ntt_forward(WRITE(r), READ(a), ALPHA);
}

void poly_inverse_ntt(poly *r, poly *a) {
    ntt_inverse(WRITE(r), WRITE(a), ALPHA);
}

#endif
