/* Inverses modulo Phi. S/2 and S/3 are fields, so only a multiple of Phi has none; it gives 0. */
#ifndef NTRU_INVERT_H
#define NTRU_INVERT_H

#include "multiply.h"

/* Some representative of 1/a in S/2, with coefficients 0 and 1. */
void poly_invert_mod2(poly *r, const poly *a);

/* Some representative of 1/a in S/q. */
void poly_invert_mod_q(poly *restrict r, const poly *restrict a, workspace *w);

/* The ternary representative of 1/a in S/3 whose coefficient of x^2 is 0, which is the one that
 * Algorithm 10 finds. a is ternary, and its last coefficient is 0. */
void poly_invert_mod3(poly *r, const poly *a);

#endif
