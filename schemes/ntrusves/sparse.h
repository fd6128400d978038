/* The secret polynomials F, r and g: drawing them, and multiplying by F and r. */
#ifndef NTRUSVES_SPARSE_H
#define NTRUSVES_SPARSE_H

#include "common/ct.h"
#include "common/simd/lanes.h"
#include "mgf1.h"
#include "poly.h"

/* A binary polynomial with D ones. Vector code multiplies by its bits, with no secret address. */
#if LANES > 1
typedef bits binary;
#else
typedef struct {
    uint16_t degrees[D]; /* ascending, as the paper's algorithms expect them */
} binary;
#endif

/* F or r: one binary polynomial, or f1, f2, f3 for f1 f2 + f3. */
typedef struct {
    binary f[FACTORS];
} sparse;

/* The back end's bpgm.c */

/* LBP-BPGM1 or LBP-BPGM2. Unless it is null, `indices` gets the FACTORS lists of D indices, in the
 * order drawn. */
void sparse_generate(sparse *r, uint16_t *indices, const mgf1_seed *Z);

/* LBP-BPGM1 with DG ones. */
void generate_g(bits *g, const mgf1_seed *Z);

/* Says whether each list has D distinct indices below N. If not, r must not be used. */
bool sparse_from_indices(sparse *r, const uint16_t indices[FACTORS * D]);

/* c = c + a b: the routine in which the implementations differ. Returns the additions of
 * polynomials that it took, in the paper's way of counting. */
size_t binary_multiply_add(poly *restrict c, const poly *restrict a, const binary *b);

/* c = a r */
static inline void sparse_multiply(poly *restrict c, const poly *restrict a, const sparse *r) {
    memset(c, 0, sizeof *c);
    binary_multiply_add(c, a, &r->f[FACTORS - 1]);
#ifdef PARAM_FORM_PRODUCT
    poly a_f1 = {{0}};
    binary_multiply_add(&a_f1, a, &r->f[0]);
    binary_multiply_add(c, &a_f1, &r->f[1]);
    ct_wipe(&a_f1, sizeof a_f1);
#endif
}

#endif
