/* As many coefficients for each bit as there is room for. */
#define COPIES (N / MESSAGE_BITS)
#include "copies.h"
