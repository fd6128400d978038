/* HRSS: f and g have non-negative correlation, h has the factor x - 1, and m is lifted. */
#include "spaces.h"

_Static_assert(Q *Q > 128 * N * N, "q must exceed 8 sqrt(2) n, so that decryption never fails");

void space_sample_m(poly *m, const uint8_t bytes[M_BYTES + SAMPLE_SLACK]) {
    poly_sample_iid(m, bytes);
}

uint16_t space_check_m(const poly *m) {
    (void)m;
    return 0;
}

void space_condition(poly *v, int parity) {
    poly_plus(v, parity);
}

void space_numerator(poly *restrict r, const poly *restrict g) {
    poly_times_x_minus_1(r, g);
    poly_triple(r, r);
}

void space_lift(poly *restrict r, const poly *restrict m) {
    poly_lift(r, m);
}
