/* CNTR: c = Compress(h r) + (q2/2) Enc8(m). Rounding is its only noise. */
#include "pke/e8_coded.h" /* kernel code */

_Static_assert(Q2 != PARAM_Q, "CNTR needs a power of two as q2");

static void add_message(poly *hr, const poly *codeword, const uint8_t *coins, poly *scratch) {
    (void)coins;
    (void)scratch;
    for (int i = 0; i < VECTORS; i++) {
        const lanes message = lanes_and(READ(codeword)[i], splat(Q2 / 2));
        WRITE(hr)[i] = lanes_xor(compress(READ(hr)[i]), message); /* q2/2 is the top bit */
    }
}
