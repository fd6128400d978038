/* The last step of decryption, chosen by the parameter `decoder` or by an implementation. */
#ifndef MLWE_DECODER_H
#define MLWE_DECODER_H

#include "poly.h"

/* The message in the packed v, given sigma = s . u with |sigma| < q. */
void decode_message(uint8_t m[MESSAGE_BYTES], const uint8_t v[V_BYTES], const poly *sigma);

#endif
