/* Algorithms 7 and 8 of FIPS 203, after their hashing. */
#include <stddef.h>

#include "common/ct.h"
#include "common/fields.h"
#include "poly.h"

_Static_assert(ETA1 <= 16 && ETA_E <= 16 && ETA2 <= 16, "eta bits must fit in 16");

static ALWAYS_INLINE int bit_count(uint16_t x) {
    x = (uint16_t)(x - (x >> 1 & 0x5555));
    x = (uint16_t)((x & 0x3333) + (x >> 2 & 0x3333));
    x = (x + (x >> 4)) & 0x0F0F;
    return (x + (x >> 8)) & 31;
}

/* For a coefficient of more than 16 bits, whose halves are fields of their own. */
static ALWAYS_INLINE void sample_wide(poly *restrict a, const uint8_t *in, int eta) {
    int16_t halves[2 * N];
    for (size_t i = 0; i < 2 * N; i += 8, in += eta) {
        fields_unpack8(halves + i, in, eta);
    }
    for (size_t i = 0; i < N; i++) {
        a->c[i] =
            (int16_t)(bit_count((uint16_t)halves[2 * i]) - bit_count((uint16_t)halves[2 * i + 1]));
    }
    ct_wipe(halves, sizeof halves);
}

static ALWAYS_INLINE void sample_noise(poly *restrict a, const uint8_t *in, int eta) {
    const int width = 2 * eta;
    if (width > 16) {
        sample_wide(a, in, eta);
        return;
    }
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

unsigned poly_sample_words(poly *a, unsigned count, const uint8_t in[WORD_BLOCK_BYTES]) {
    for (size_t i = 0; i < WORD_BLOCK_BYTES && count < N; i += 2) {
        const unsigned word = in[i] | (unsigned)in[i + 1] << 8;
        a->c[count] = (int16_t)(word % Q);
        count += word < WORD_LIMIT;
    }
    return count;
}
