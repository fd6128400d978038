/* HPS: g and m have WEIGHT/2 coefficients each of 1 and -1. */
#include "spaces.h"

_Static_assert(3 * WEIGHT <= 2 * N, "q/8 - 2 must be at most 2 n / 3");

void space_sample_m(poly *m, const uint8_t bytes[M_BYTES + SAMPLE_SLACK]) {
    poly_sample_fixed(m, bytes);
}

uint16_t space_check_m(const poly *m) {
    return (uint16_t)(poly_sum(m) | (poly_count_odd(m) ^ WEIGHT));
}

void space_condition(poly *v, int parity) {
    (void)v;
    (void)parity;
}

void space_numerator(poly *restrict r, const poly *restrict g) {
    poly_triple(r, g);
}

void space_lift(poly *restrict r, const poly *restrict m) {
    *r = *m;
}
