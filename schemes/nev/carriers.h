/* A vector holds one carrier of each of LANES successive message bits. Those of B bits lie side by
 * side, and the next B are in the next sub-polynomial. B is at least 16, so a back end with 32
 * lanes defines load_halves and store_halves, which move each half of a vector on its own. */
#ifndef NEV_CARRIERS_H
#define NEV_CARRIERS_H

#include "common/simd/lanes.h"
#include "poly.h"

/* The lanes of a vector that are neighbours in memory. */
enum { RUN = B < LANES ? B : LANES };

static ALWAYS_INLINE lanes load_carriers(const int16_t *first) {
#if LANES > 16
    if (RUN < LANES) {
        return load_halves(first, first + SLOTS);
    }
#endif
    return lanes_load(first);
}

static ALWAYS_INLINE void store_carriers(int16_t *first, lanes x) {
#if LANES > 16
    if (RUN < LANES) {
        store_halves(first, first + SLOTS, x);
        return;
    }
#endif
    lanes_store(first, x);
}

#endif
