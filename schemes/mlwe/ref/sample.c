/* Algorithms 7 and 8 of FIPS 203, after their hashing. */
#include <stddef.h>

#include "common/fields.h"
#include "poly.h"

_Static_assert(ETA1 <= 8 && ETA_E <= 8 && ETA2 <= 8, "a coefficient's 2 eta bits must fit in 16");

static ALWAYS_INLINE void sample_noise(poly *restrict a, const uint8_t *in, int eta) {
    const int width = 2 * eta;
    for (size_t i = 0; i < N; i += 8, in += width) {
        fields_unpack8(a->c + i, in, width);
    }
    /* Count the bits of both halves of a field at once; each sum stays within its half. */
    for (size_t i = 0; i < N; i++) {
        const uint16_t field = (uint16_t)a->c[i];
        uint16_t sums = 0;
        UNROLL
        for (int bit = 0; bit < eta; bit++) {
            sums = (uint16_t)(sums + (field >> bit & (1 | 1 << eta)));
        }
        a->c[i] = (int16_t)((sums & ((1 << eta) - 1)) - (sums >> eta));
    }
}

void poly_sample_noise(poly *a, const uint8_t *in, int eta) {
    WITH_CONSTANT_ETA(eta, sample_noise, a, in);
}

unsigned poly_sample_uniform(poly *a, unsigned count, const uint8_t *in, unsigned groups) {
    for (unsigned i = 0; i < 2 * groups && count < N; i++, in += Q_BITS) {
        int16_t fields[8];
        fields_unpack8(fields, in, Q_BITS);
        UNROLL
        for (size_t j = 0; j < 8; j++) {
            a->c[count] = fields[j];
            count += fields[j] < Q;
        }
    }
    return count;
}
