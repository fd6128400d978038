/* The bound of poly_dot, shared by its back ends. */
#ifndef MLWE_DOT_H
#define MLWE_DOT_H

#include "ntt.h"
#include "poly.h"

enum {
    /* The sum of DEGREE k products of |a| < 2^Q_BITS by a prepared factor, after division by R. */
    DOT_BOUND = (DEGREE * K * PRODUCT_BOUND(Q) >> (16 - Q_BITS)) + Q / 2 + 2,
};

_Static_assert(DOT_BOUND <= INT16_MAX, "k q is too large for one reduction in poly_dot");

#endif
