/* The ring and its NTT. They stand apart from params.h, so that schemes over one ring share the
 * NTT's object. */
#ifndef MLWE_RING_H
#define MLWE_RING_H

#include <stdint.h>

#include "common/modular.h"
#include "common/simd/alignment.h"

/* The NTT runs LAYERS layers on each stored part of PART coefficients. Macros, as they size tables.
 */
#if defined PARAM_NTT_PAIRS
#define PART 256
#define LAYERS 7
_Static_assert(PARAM_N == 256, "the NTT `pairs` is for n = 256");
#elif defined PARAM_NTT_HYBRID /* H-NTT with alpha = beta = 1: the even powers, then the odd */
#define PART 256
#define LAYERS 7
_Static_assert(PARAM_N == 512, "the NTT `hybrid` is for n = 512");
#elif defined PARAM_NTT_FULL
#define PART PARAM_N
#define LAYERS (8 + PARAM_N / 512)
_Static_assert(PARAM_N == 256 || PARAM_N == 512, "the NTT `full` is for n = 256 or 512");
#else
#error "the parameter ntt must be pairs, hybrid or full"
#endif

enum {
    N = PARAM_N,
    Q = PARAM_Q,

    PARTS = N / PART,
    Q_BITS = 12 + (Q > 4096) + (Q > 8192),
    Q_INVERSE = INVERSE_MOD_R(Q),
    Q_BARRETT = BARRETT(Q),

    /* Room after the last coefficient, which the rejection sampler may fill. */
    POLY_SLACK = VECTOR_ALIGNMENT / 2,
};

_Static_assert(2048 < Q && Q < 16384 && Q % 2 == 1, "q must be odd and have 12 to 14 bits");

typedef struct {
    _Alignas(VECTOR_ALIGNMENT) int16_t c[N + POLY_SLACK];
} poly;

/* |input| < q; output any. */
void poly_ntt(poly *a);
/* |input| < q; |output| < q. */
void poly_inverse_ntt(poly *a);

#endif
