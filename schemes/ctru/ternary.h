/* NTTRU's noise: each nibble gives -1, 0 or 1, with probabilities 5/16, 6/16 and 5/16. */
#ifndef CTRU_TERNARY_H
#define CTRU_TERNARY_H

#include "params.h"

#define TERNARY_PLUS_1(nibble) (0xA815 >> (nibble) & 3)

_Static_assert(N == 768 && ETA == 2 && Q2 == PARAM_Q, "NTTRU has n = 768, eta = 2 and q2 = q");

#endif
