#include "avx2/vector.h"

#include "vector/uncompressed.h" /* kernel code */
