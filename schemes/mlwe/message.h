/* What the back ends of the one-rounding decoder share. With g = 2^FINE_BITS and v scaled to match,
 *
 *   round(2^dm (v/g - sigma/q)) = (v + HALF_SYMBOL + floor(-g sigma / q)) >> (FINE_BITS - dm).
 *
 * The floor is estimated as in mod_compress. That leaves a remainder in [-q/4, 5q/4), which says
 * whether the estimate is one too high or too low. */
#ifndef MLWE_MESSAGE_H
#define MLWE_MESSAGE_H

#include "poly.h"

enum {
    FINE_BITS = DV > DM ? DV : DM + 1,
    FINE_FACTOR = COMPRESS_FACTOR(FINE_BITS, Q),
    HALF_SYMBOL = 1 << (FINE_BITS - DM - 1),
};

#endif
