/* The mixed-radix and radix-2 NTTs, on all n coefficients at once. */
#include "avx2/ntt.h" /* kernel code */

void poly_ntt(poly *r, const poly *a) {
    ntt_forward(WRITE(r), READ(a), ALPHA);
}

void poly_inverse_ntt(poly *r, poly *a) {
    ntt_inverse(WRITE(r), WRITE(a), ALPHA);
}
