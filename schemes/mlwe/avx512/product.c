/* Products of transformed polynomials. */
#include "avx512/arithmetic.h"

#include "vector/pair_product.h" /* kernel code */
