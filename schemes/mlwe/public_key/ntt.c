/* The public key of FIPS 203: t in the NTT domain, uncompressed. */
#include <stddef.h>

#include "public_key.h"

_Static_assert(PK_RHO == K * POLY_BYTES, "sizes.pk must be k n ceil(log2 q) / 8 + n / 8");

void public_key_write(uint8_t pk[PK_BYTES], int i, poly *as, poly *e) {
    poly_ntt(e);
    poly_reduce(e);
    poly_add(as, e);
    poly_encode(pk + (size_t)i * POLY_BYTES, as);
}

void public_key_read(poly *t, const uint8_t pk[PK_BYTES], int i) {
    poly_decode(t, pk + (size_t)i * POLY_BYTES);
}

bool public_key_is_canonical(const uint8_t pk[PK_BYTES]) {
    for (size_t i = 0; i < K; i++) {
        if (!poly_encoding_is_reduced(pk + i * POLY_BYTES)) {
            return false;
        }
    }
    return true;
}
