/* As many bits for each coefficient as q has. */
#include "common/fields.h"
#include "poly.h"

_Static_assert(POLY_BYTES == N / 8 * Q_BITS, "uncompressed, sizes.pk must be n ceil(log2 q) / 8");

void poly_encode(uint8_t out[POLY_BYTES], const poly *a) {
    for (int i = 0; i < N / 8; i++) {
        int16_t values[8];
        for (int j = 0; j < 8; j++) {
            values[j] = mod_nonnegative(mod_reduce(a->c[8 * i + j], Q, Q_BARRETT), Q);
        }
        fields_pack8(out + i * Q_BITS, values, Q_BITS);
    }
}

void poly_decode(poly *a, const uint8_t in[POLY_BYTES]) {
    for (int i = 0; i < N / 8; i++) {
        fields_unpack8(a->c + 8 * i, in + i * Q_BITS, Q_BITS);
    }
}
