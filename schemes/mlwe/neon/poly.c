/* Addition, packing and compression. */
#include "common/simd/neon.h"

#include "sums.h"           /* kernel code */
#include "vector/packing.h" /* kernel code */
