/* Arithmetic in the ring, with each routine's contract. "Any" is any int16_t, "small" is at most
 * SMALL = 2^Q_BITS in magnitude, and R = 2^16. The other bounds are those of ring.h. */
#ifndef CTRU_POLY_H
#define CTRU_POLY_H

#include <stdbool.h>
#include <stdint.h>

#include "common/simd/alignment.h"

#define IS_POWER_OF_TWO(x) (((x) & ((x) - 1)) == 0)
/* ceil(log2 m), for 128 < m <= 8192. */
#define BITS(m) (8 + ((m) > 256) + ((m) > 512) + ((m) > 1024) + ((m) > 2048) + ((m) > 4096))
/* For 89 < x < 97^2. */
#define IS_PRIME(x)                                                                                \
    ((x) % 2 && (x) % 3 && (x) % 5 && (x) % 7 && (x) % 11 && (x) % 13 && (x) % 17 && (x) % 19 &&   \
     (x) % 23 && (x) % 29 && (x) % 31 && (x) % 37 && (x) % 41 && (x) % 43 && (x) % 47 &&           \
     (x) % 53 && (x) % 59 && (x) % 61 && (x) % 67 && (x) % 71 && (x) % 73 && (x) % 79 &&           \
     (x) % 83 && (x) % 89)

enum { N = PARAM_N, Q = PARAM_Q, Q_BITS = BITS(Q) };

#ifdef PARAM_NTT_NONE
_Static_assert(512 <= N && N <= 1280, "n must be 512 to 1280");
_Static_assert(2048 <= Q && Q <= 8192 && (IS_PRIME(Q) || IS_POWER_OF_TWO(Q)),
               "q must be a prime or a power of two, from 2048 to 8192");
#elif defined(PARAM_RING_NEGACYCLIC) || defined(PARAM_RING_NTRUPRIME) || PARAM_Q % 2 == 0
#error "the NTT is for x^n - x^(n/2) + 1 and a prime q: set ntt = none"
#else
_Static_assert(N == 512 || N == 768 || N == 1024, "n must be 512, 768 or 1024");
_Static_assert(2048 < Q && Q < 8192, "q must have 12 or 13 bits");
#endif

/* A factor of the ring's modulus over Z would carry the key into a smaller ring. */
#if defined(PARAM_RING_NEGACYCLIC)
_Static_assert(IS_POWER_OF_TWO(N), "the ring x^n + 1 needs a power of two as n");
#elif defined(PARAM_RING_NTRUPRIME)
_Static_assert(IS_PRIME(N), "the ring x^n - x - 1 needs a prime n");
#else
_Static_assert(N % 16 == 0 && 1024 * 81 % N == 0, "n must be 16 times a product of 2s and 3s");
#endif

/* Coefficients in their natural order, or residues in that of RESIDUE_POSITION. */
typedef struct {
    _Alignas(VECTOR_ALIGNMENT) int16_t c[N];
} poly;

#ifdef PARAM_NTT_NONE

/* ref/ntt_none.c. Results are in [0, q). */

/* Replaces a by a b, for 0 <= a < 2^Q_BITS and |b| < 32. For an even q, b may be as large as a. */
void poly_mul_q(poly *a, const poly *b);
/* 1 / f, for f = 2 f' + 1 and |f| < 32. The result says whether f is invertible, and is secret. */
bool poly_invert_f(poly *r, const poly *f);

#else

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

#endif

/* mul_q2.c, for CTRU and CNTR. */

/* Replaces c by c f in [0, PRODUCT_MODULUS), for 0 <= c < 2^PRODUCT_BITS and
 * F_MIN <= f <= F_OFFSET. That modulus is q2, or q1 where encryption is modulo q1. */
void poly_mul_q2(poly *c, const poly *f);

#endif
