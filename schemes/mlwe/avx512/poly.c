/* Addition, packing and compression. */
#include "common/simd/avx512.h"

#include "sums.h"           /* kernel code */
#include "vector/packing.h" /* kernel code */
