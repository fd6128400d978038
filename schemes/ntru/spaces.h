/* What HRSS and HPS do differently: the sets that f, g and m come from. */
#ifndef NTRU_SPACES_H
#define NTRU_SPACES_H

#include "poly.h"

#ifdef PARAM_SPACES_HPS
enum { M_BYTES = FIXED_BYTES, NUMERATOR_BOUND = 3 };
#else
enum { M_BYTES = IID_BYTES, NUMERATOR_BOUND = 6 };
#endif

/* Round 3's sampler for m and g. */
void space_sample_m(poly *m, const uint8_t bytes[M_BYTES + SAMPLE_SLACK]);

/* 0 if a ternary m is one that space_sample_m can give. */
uint16_t space_check_m(const poly *m);

/* Makes f or g from a sample. HRSS may negate the indices of this parity. */
void space_condition(poly *v, int parity);

/* h f. It vanishes at x = 1, so h does not depend on the representative of 1/f. No
 * coefficient exceeds NUMERATOR_BOUND in magnitude. */
void space_numerator(poly *restrict r, const poly *restrict g);

/* What encryption adds to r h. */
void space_lift(poly *restrict r, const poly *restrict m);

#endif
