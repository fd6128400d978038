#include <stddef.h>
#include <stdint.h>

/* For less than a block of input and of output. */
void shake256(uint8_t *out, size_t out_length, const uint8_t *in, size_t length);
