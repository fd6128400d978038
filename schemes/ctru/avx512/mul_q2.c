#include "vector/second_prime.h"

#if PARAM_Q2 != PARAM_Q
#include "avx512/ntt.h"

#include "vector/mul_q2.h" /* kernel code */
#endif
