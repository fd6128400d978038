#include "avx2/ntt.h" /* kernel code */

#include "vector/ntt_direct.h" /* kernel code */
