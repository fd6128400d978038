/* The SHA-2 variant of CTRU and CNTR. */
#define FIRST_COUNTER_BLOCK 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15

#include "transform/explicit.h" /* kernel code */
