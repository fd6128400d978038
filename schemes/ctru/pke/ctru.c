/* CTRU: c = Compress(h r + e + ceil(q/2) Enc(m)), with q1 for q in encryption modulo q1. */
#include "pke/e8_coded.h" /* kernel code */

_Static_assert(KEY_PRODUCT + ETA + Q <= INT16_MAX, "the sum overflows");

static void add_message(poly *hr, const poly *codeword, const uint8_t *coins, poly *scratch) {
    poly_sample(scratch, coins);
    for (int i = 0; i < VECTORS; i++) {
        const lanes message = lanes_and(READ(codeword)[i], splat((ENCRYPTION_MODULUS + 1) / 2));
        WRITE(hr)[i] = compress(lanes_add(lanes_add(READ(hr)[i], READ(scratch)[i]), message));
    }
}
