/* NTRU alone: c = h r + ceil(q/2) Enc(m), with no error and no compression. */
#include "pke/e8_coded.h" /* kernel code */

_Static_assert(PARAM_Q2 == ENCRYPTION_MODULUS, "NTRU alone does not compress: it needs q2 = q");
_Static_assert(ENCRYPTION_MODULUS % 2 == 1,
               "with neither e nor rounding, an even modulus gives r away");
_Static_assert(KEY_PRODUCT + Q <= INT16_MAX, "the sum overflows");

static void add_message(poly *hr, const poly *codeword, const uint8_t *coins, poly *scratch) {
    (void)coins;
    (void)scratch;
    for (int i = 0; i < VECTORS; i++) {
        const lanes message = lanes_and(READ(codeword)[i], splat((Q + 1) / 2));
        WRITE(hr)[i] = compress(lanes_add(READ(hr)[i], message));
    }
}
