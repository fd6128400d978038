/* ntt_forward and ntt_inverse, on 8 lanes. */
#ifndef CTRU_NEON_NTT_H
#define CTRU_NEON_NTT_H

#include "neon/transpose.h"

#include "vector/passes.h" /* kernel code */

#endif
