/* ntt_forward and ntt_inverse, on 16 lanes. */
#ifndef CTRU_AVX2_NTT_H
#define CTRU_AVX2_NTT_H

#include "avx2/transpose.h"

#include "vector/passes.h" /* kernel code */

#endif
