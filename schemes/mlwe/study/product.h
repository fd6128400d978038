/* The state of the study's kernels with two operands. */
#ifndef MLWE_STUDY_PRODUCT_H
#define MLWE_STUDY_PRODUCT_H

#include "kernel_forms.h"
#include "ntt.h"

_Static_assert(N == 256 && LAYERS == 8 && Q < 8192,
               "the study needs n = 256, a root of order 512, and room for sums of four");

typedef struct {
    poly r;
    poly a;
    poly b;
} binary;

/* A base multiplication leaves a factor 1/R, which a whole product takes out in the scaling of its
 * inverse transform. Alone, it is taken out here, untimed. */
static inline int32_t times_r(int16_t x) {
    return x * R_MOD_Q % Q;
}

#define BINARY_KERNEL(id, load, store)                                                             \
    {#id, sizeof(binary), {WITHIN(N, Q), WITHIN(N, Q)}, WITHIN(N, Q), Q, load, run_##id, store}

#endif
