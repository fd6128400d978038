/* The form of the public key, chosen by the parameter `public_key`. Every form ends with rho. */
#ifndef MLWE_PUBLIC_KEY_H
#define MLWE_PUBLIC_KEY_H

#include "poly.h"

enum { PK_RHO = PK_BYTES - SEED_BYTES };

/* Writes element i of t = A s + e. `as` is transformed and |as| < q; e is not. Both are clobbered.
 */
void public_key_write(uint8_t pk[PK_BYTES], int i, poly *as, poly *e);

/* Element i of t, transformed, with |t| < 2^Q_BITS. */
void public_key_read(poly *t, const uint8_t pk[PK_BYTES], int i);

/* Whether public_key_write could have written these bytes. */
bool public_key_is_canonical(const uint8_t pk[PK_BYTES]);

#endif
