/* The decoder of FIPS 203, Kyber and Aigis. */
#include "decoder.h"

void decode_message(uint8_t m[MESSAGE_BYTES], const uint8_t v[V_BYTES], const poly *sigma) {
    poly_two_roundings(m, v, sigma);
}
