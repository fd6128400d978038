/* The functions of common/modular.h at this scheme's q. */
#ifndef MLWE_REF_ARITHMETIC_H
#define MLWE_REF_ARITHMETIC_H

#include <stdbool.h>

#include "ring.h"

static ALWAYS_INLINE int16_t multiply(int16_t a, int16_t w) {
    return mod_multiply(a, w, (int16_t)(w * Q_INVERSE), Q);
}

static ALWAYS_INLINE int16_t divide_by_r(int32_t x) {
    return mod_divide_by_r(x, Q, Q_INVERSE);
}

static ALWAYS_INLINE int16_t reduce_if(bool needed, int x) {
    return (int16_t)(needed ? mod_reduce((int16_t)x, Q, Q_BARRETT) : x);
}

#endif
