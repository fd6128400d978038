/* CNTR: c = Compress(h r) + (q2/2) Enc(m). Rounding is its only noise. */
#include "pke/e8_coded.h" /* kernel code */

_Static_assert(Q2 % 2 == 0, "CNTR needs a power of two as q2");
_Static_assert(Q2 != ENCRYPTION_MODULUS, "with neither e nor rounding, c gives r away");

static void add_message(poly *hr, const poly *codeword, const uint8_t *coins, poly *scratch) {
    (void)coins;
    (void)scratch;
    for (int i = 0; i < VECTORS; i++) {
        const lanes message = lanes_and(READ(codeword)[i], splat(Q2 / 2));
        WRITE(hr)[i] = lanes_xor(compress(READ(hr)[i]), message); /* q2/2 is the top bit */
    }
}
