/* NTTRU's own transform. */
#define FIRST_COUNTER_BLOCK 0

#include "transform/explicit.h" /* kernel code */
