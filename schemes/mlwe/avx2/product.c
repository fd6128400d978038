/* Products of transformed polynomials. */
#include "avx2/arithmetic.h"

#include "vector/pair_product.h" /* kernel code */
