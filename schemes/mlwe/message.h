/* What the back ends of the one-rounding decoder share. With g = 2^FINE_BITS and v scaled to match,
 *
 *   round(2^dm (v/g - sigma/q)) = (v + HALF_SYMBOL + floor(-g sigma / q)) >> (FINE_BITS - dm).
 *
 * The floor is estimated as in mod_compress. That leaves a remainder in [-q/4, 5q/4), which says
 * whether the estimate is one too high or too low. */
#ifndef MLWE_MESSAGE_H
#define MLWE_MESSAGE_H

#include "common/simd/lanes.h"
#include "poly.h"

enum {
    FINE_BITS = DV > DM ? DV : DM + 1,
    FINE_FACTOR = COMPRESS_FACTOR(FINE_BITS, Q),
    HALF_SYMBOL = 1 << (FINE_BITS - DM - 1),
};

/* The symbol of a field v of dv bits and a coefficient sigma. */
static ALWAYS_INLINE lanes one_rounding_symbol(lanes v, lanes sigma) {
    const lanes x = lanes_sub(splat(0), sigma);
    lanes estimate = lanes_high(x, splat(FINE_FACTOR));
    if (FINE_FACTOR > INT16_MAX) { /* the signed product took it for FINE_FACTOR - 2^16 */
        estimate = lanes_add(estimate, x);
    }
    const lanes remainder =
        lanes_sub(lanes_shift_left(x, FINE_BITS), lanes_low(estimate, splat(Q)));
    estimate = lanes_add(estimate, lanes_negative(remainder));
    estimate = lanes_sub(estimate, lanes_negative(lanes_sub(splat(Q - 1), remainder)));
    const lanes fine = lanes_add(lanes_shift_left(v, FINE_BITS - DV), splat(HALF_SYMBOL));
    const lanes symbol = lanes_shift_right(lanes_add(fine, estimate), FINE_BITS - DM);
    return lanes_and(symbol, splat((1 << DM) - 1));
}

#endif
