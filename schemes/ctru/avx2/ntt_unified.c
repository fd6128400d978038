/* The unified NTT: with a = sum of x^j a_j(x^alpha), one 256-point transform of each a_j.
 * Once each sixteenth of a has a lane, a_j is every alpha-th vector, and so is its transform. */
#include "avx2/ntt.h" /* kernel code */
#include "common/ct.h"

_Static_assert(LAST_RADIX == 1, "the unified NTT has 128 residues");

typedef struct {
    lanes coefficients[16];
    lanes residues[16];
} part;

void poly_ntt(poly *r, const poly *a) {
    part p;
    list_to_lanes(WRITE(r), READ(a), ALPHA);
    for (int j = 0; j < ALPHA; j++) {
        transpose16(p.coefficients, 1, READ(r) + j, ALPHA);
        ntt_forward(p.residues, p.coefficients, 1);
        for (int i = 0; i < 16; i++) {
            WRITE(r)[ALPHA * i + j] = p.residues[i];
        }
    }
    ct_wipe(&p, sizeof p);
}

void poly_inverse_ntt(poly *r, poly *a) {
    part p;
    for (int j = 0; j < ALPHA; j++) {
        for (int i = 0; i < 16; i++) {
            p.residues[i] = READ(a)[ALPHA * i + j];
        }
        ntt_inverse(p.coefficients, p.residues, 1);
        transpose16(WRITE(a) + j, ALPHA, p.coefficients, 1);
    }
    lanes_to_list(WRITE(r), READ(a), ALPHA);
    ct_wipe(&p, sizeof p);
}
