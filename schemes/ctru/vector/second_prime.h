/* The second prime p of the multi-moduli NTT. It becomes the includer's ring: see ring.h. */
#ifndef CTRU_VECTOR_SECOND_PRIME_H
#define CTRU_VECTOR_SECOND_PRIME_H

#include "common/modular.h"
#include "params.h"

#if PARAM_Q2 != PARAM_Q

/* A coefficient of c f is a sum of at most 3n/2 products. This holds for any secret key. */
#define F_LIMIT (F_OFFSET > -F_MIN ? F_OFFSET : -F_MIN)
#define PRODUCT_LIMIT (3 * PARAM_N / 2 * (PRODUCT_MODULUS / 2) * F_LIMIT)
/* The recombination of mul_q2.h is exact up to this. */
#define CRT_LIMIT(p) ((p) * (PARAM_Q / 2) - 2 * PRODUCT_BOUND(p))

/* The paper's prime serves every tabled set but CTRU-1024, where only honest keys would fit. */
#if PARAM_Q != 7681 && PRODUCT_LIMIT <= CRT_LIMIT(7681)
#define RING_Q 7681
#define RING_ZETA 20
#else
#define RING_Q 10753
#define RING_ZETA 6
#endif
#define RING_RESIDUES 256
#define RING_INPUT (PRODUCT_MODULUS / 2)

#endif
#endif
