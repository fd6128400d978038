/* MGF1: the stream Hash(Z || 0), Hash(Z || 1), ..., with a big-endian counter of four bytes. */
#ifndef NTRUSVES_MGF1_H
#define NTRUSVES_MGF1_H

#include <stddef.h>
#include <stdint.h>

#include "params.h"

enum {
    MAX_Z_BYTES = ID_BYTES + MAX_MESSAGE + B_LEN > KEY_SEED_BYTES ? ID_BYTES + MAX_MESSAGE + B_LEN
                                                                  : KEY_SEED_BYTES,
    Z_TRAILER_BYTES = 4 + 1 + 8, /* the counter, and the hash function's shortest padding */
};

/* While decrypting, even the length of Z is secret; `longest` is a public bound on it. The bytes
 * after Z are zero. */
typedef struct {
    uint8_t bytes[CEILING(MAX_Z_BYTES + Z_TRAILER_BYTES, 64) * 64];
    uint32_t length;
    uint32_t longest;
} mgf1_seed;

/* `length` bytes of the stream, from the digest numbered `counter` on. */
void mgf1(uint8_t *out, size_t length, const mgf1_seed *Z, uint32_t counter);

#endif
