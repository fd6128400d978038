/* The unified NTT: with a = sum of x^j a_j(x^alpha), one 256-point transform of each a_j.
 * Once each sixteenth of a has a lane, a_j is every alpha-th vector, and so is its transform.
 * Include the back end's ntt.h first. */
#ifndef CTRU_VECTOR_NTT_UNIFIED_H
#define CTRU_VECTOR_NTT_UNIFIED_H

#include "common/ct.h"
#include "lanes.h"

_Static_assert(LAST_RADIX == 1, "the unified NTT has 128 residues");

enum { PART_VECTORS = 256 / LANES };

typedef struct {
    lanes coefficients[PART_VECTORS];
    lanes residues[PART_VECTORS];
} part;

void poly_ntt(poly *r, const poly *a) {
    part p;
    list_to_lanes(WRITE(r), READ(a), ALPHA);
    for (int j = 0; j < ALPHA; j++) {
        lanes_to_list_strided(p.coefficients, READ(r) + j, ALPHA, 1);
        ntt_forward(p.residues, p.coefficients, 1);
        for (int i = 0; i < PART_VECTORS; i++) {
            WRITE(r)[ALPHA * i + j] = p.residues[i];
        }
    }
    ct_wipe(&p, sizeof p);
}

void poly_inverse_ntt(poly *r, poly *a) {
    part p;
    for (int j = 0; j < ALPHA; j++) {
        for (int i = 0; i < PART_VECTORS; i++) {
            p.residues[i] = READ(a)[ALPHA * i + j];
        }
        ntt_inverse(p.coefficients, p.residues, 1);
        list_to_lanes_strided(WRITE(a) + j, ALPHA, p.coefficients, 1);
    }
    lanes_to_list(WRITE(r), READ(a), ALPHA);
    ct_wipe(&p, sizeof p);
}

#endif
