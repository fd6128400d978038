/* Polynomials as rows of the vectors of common/simd/lanes.h. */
#ifndef CTRU_ROWS_H
#define CTRU_ROWS_H

#include "common/simd/lanes.h"
#include "poly.h"

enum { VECTORS = N / LANES };

#define WRITE(a) ((lanes *)(a)->c)
#define READ(a) ((const lanes *)(a)->c)

#endif
