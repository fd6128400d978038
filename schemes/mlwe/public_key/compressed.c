/* The public key of Aigis and OKAI: the coefficients of t, compressed to dk bits. */
#include <stddef.h>

#include "public_key.h"

_Static_assert(1 <= DK && (int)DK < (int)Q_BITS, "2^dk must be below q");
_Static_assert(PK_RHO == K * T_BYTES, "sizes.pk must be k n dk / 8 + n / 8");

void public_key_write(uint8_t pk[PK_BYTES], int i, poly *as, poly *e) {
    poly_inverse_ntt(as);
    poly_add(as, e);
    poly_compress_t(pk + (size_t)i * T_BYTES, as);
}

void public_key_read(poly *t, const uint8_t pk[PK_BYTES], int i) {
    poly_decompress_t(t, pk + (size_t)i * T_BYTES);
    poly_ntt(t);
    poly_reduce(t);
}

/* Compress is onto. */
bool public_key_is_canonical(const uint8_t pk[PK_BYTES]) {
    (void)pk;
    return true;
}
