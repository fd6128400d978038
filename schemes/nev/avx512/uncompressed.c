#include "avx512/vector.h"

#include "vector/uncompressed.h" /* kernel code */
