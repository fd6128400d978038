#include "neon/vector.h"

#include "vector/uncompressed.h" /* kernel code */
