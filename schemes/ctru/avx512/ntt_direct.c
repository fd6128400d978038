#include "avx512/ntt.h" /* kernel code */

#include "vector/ntt_direct.h" /* kernel code */
