/* The AKCN decoder of OSKR and OKAI. */
#include "decoder.h"

void decode_message(uint8_t m[MESSAGE_BYTES], const uint8_t v[V_BYTES], const poly *sigma) {
    poly_one_rounding(m, v, sigma);
}
