/* Arithmetic in the ring, with each routine's contract. "Any" is any int16_t, "small" is at most
 * SMALL = 2^Q_BITS in magnitude, and R = 2^16. The other bounds are those of ring.h. */
#ifndef CTRU_POLY_H
#define CTRU_POLY_H

#include <stdbool.h>
#include <stdint.h>

enum { N = PARAM_N, Q = PARAM_Q, Q_BITS = 12 + (Q > 4096) };

_Static_assert(N == 512 || N == 768 || N == 1024, "n must be 512, 768 or 1024");
_Static_assert(2048 < Q && Q < 8192, "q must have 12 or 13 bits");

/* Coefficients in their natural order, or residues in that of RESIDUE_POSITION. */
typedef struct {
    _Alignas(32) int16_t c[N];
} poly;

/* ntt_*.c. The two polynomials must be distinct. */

/* Input small; output any. */
void poly_ntt(poly *r, const poly *a);
/* |input| <= INVERSE_INPUT, and it is overwritten; |output| <= INVERSE_OUTPUT. */
void poly_inverse_ntt(poly *r, poly *a);

/* residues.c. Operands are lists of residues, and r may be one of them. */

/* a R, small, for any a. */
void poly_montgomery(poly *r, const poly *a);
/* a b / R, for a small and any b; |output| <= INVERSE_INPUT. */
void poly_multiply(poly *r, const poly *a, const poly *b);
/* R^2 / a, small, for any a. The result says whether a is invertible, and is secret. */
bool poly_invert(poly *r, const poly *a);

/* mul_q2.c, for CTRU and CNTR. */

/* Replaces c by c f modulo q2, in [0, q2), for 0 <= c < 2^D and F_MIN <= f <= F_OFFSET. */
void poly_mul_q2(poly *c, const poly *f);

#endif
