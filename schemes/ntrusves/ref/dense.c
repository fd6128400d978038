#include "common/bytes.h"
#include "common/ct.h"
#include "poly.h"

/* Four coefficients fill a word, and one multiplication moves their four bits: no two partial
 * products overlap. */
static const uint64_t LOW_BITS = 0x0001000100010001, SHIFTS_BY_15 = 0x0000200040008001;

void poly_from_bits(poly *a, const bits *b) {
    for (size_t i = 0; i < PADDED / 8; i++) {
        store_le64((uint8_t *)&a->c[8 * i], (b->bytes[i] & 15U) * SHIFTS_BY_15 & LOW_BITS);
        store_le64((uint8_t *)&a->c[8 * i + 4], (b->bytes[i] >> 4) * SHIFTS_BY_15 & LOW_BITS);
    }
}

void poly_to_bits(bits *b, const poly *a) {
    *b = (bits){{0}};
    for (size_t i = 0; i < N_LEN; i++) {
        const uint64_t low = load_le64((const uint8_t *)&a->c[8 * i]) & LOW_BITS;
        const uint64_t high = load_le64((const uint8_t *)&a->c[8 * i + 4]) & LOW_BITS;
        b->bytes[i] = (uint8_t)((low | high << 4) * SHIFTS_BY_15 >> 45);
    }
    bits_trim(b);
}

void poly_correlate(poly *c, const poly *a, const poly *b, size_t count) {
    enum { TERMS = CEILING(N, 8) * 8, AT_ONCE = 4 };
    struct {
        poly b;
        int16_t a[N + PADDED + 8]; /* twice over */
    } s = {0};
    memcpy(s.b.c, b->c, N * sizeof(int16_t));
    memcpy(s.a, a->c, N * sizeof(int16_t));
    memcpy(s.a + N, a->c, N * sizeof(int16_t));
    for (size_t k = 0; k < count; k += AT_ONCE) {
        int32_t sums[AT_ONCE] = {0};
        for (size_t i = 0; i < TERMS; i++) {
            UNROLL
            for (size_t j = 0; j < AT_ONCE; j++) {
                sums[j] += s.a[k + j + i] * s.b.c[i];
            }
        }
        for (size_t j = 0; j < AT_ONCE; j++) {
            const int16_t scaled = mod_divide_by_r(sums[j], Q, Q_INVERSE);
            c->c[k + j] = mod_multiply(scaled, R_SQUARED, R_SQUARED_COMPANION, Q);
        }
    }
    ct_wipe(&s, sizeof s);
}
