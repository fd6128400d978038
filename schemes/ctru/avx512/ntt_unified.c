#include "avx512/ntt.h" /* kernel code */

#include "vector/ntt_unified.h" /* kernel code */
