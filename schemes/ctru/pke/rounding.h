/* From a larger modulus to a smaller one. */
#ifndef CTRU_PKE_ROUNDING_H
#define CTRU_PKE_ROUNDING_H

#include "common/modular.h"
#include "params.h"
#include "rows.h"

/* round(to x / from) modulo `to`, with ties rounded up, for any x. Both moduli are constants, and
 * `to` is `from` or a power of two. */
static ALWAYS_INLINE lanes lanes_round(lanes x, int16_t from, int16_t to) {
    if (IS_POWER_OF_TWO(from)) {
        const int shift = BITS(from) - BITS(to);
        const lanes rounded = lanes_shift_right(lanes_add(x, splat((1 << shift) >> 1)), shift);
        return lanes_and(rounded, splat(to - 1));
    }
    if (from == to) {
        return lanes_mod_nonnegative(lanes_mod_reduce(x, Q, BARRETT(Q)), Q);
    }
    /* An odd modulus is q. The choice keeps a division out of unoptimised code. */
    const int32_t factor = to == Q2 ? COMPRESS_FACTOR(D, Q) : COMPRESS_FACTOR(PK_BITS, Q);
    return lanes_mod_compress(x, BITS(to), Q, factor);
}

#endif
