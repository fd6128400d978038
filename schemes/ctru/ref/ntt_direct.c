/* The mixed-radix and radix-2 NTTs, on all n coefficients at once. */
#include "ref/ntt.h" /* kernel code */

void poly_ntt(poly *r, const poly *a) {
    *r = *a;
    ntt_forward(r->c, N);
}

void poly_inverse_ntt(poly *r, poly *a) {
    *r = *a;
    ntt_inverse(r->c, N);
}
