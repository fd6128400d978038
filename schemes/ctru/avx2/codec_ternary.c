/* The sampler and the order of residues of NTTRU. */
#include "avx2/nibbles.h"
#include "avx2/transpose.h"
#include "codec.h"
#include "lanes.h"
#include "ternary.h"

#define TERNARY(nibble) (TERNARY_PLUS_1(nibble) - 1)

void poly_sample(poly *a, const uint8_t in[NOISE_BYTES]) {
    for (int i = 0; i < VECTORS; i++) {
        WRITE(a)[i] = MAP_NIBBLES(TERNARY, in + 8 * i);
    }
}

void poly_to_wire_order(poly *r, const poly *a) {
    __m128i *halves = (__m128i *)r->c;
    for (int t = 0; t < 6; t++) {
        lanes v[8];
        UNROLL
        for (int i = 0; i < 8; i++) {
            v[i] = READ(a)[6 * i + t];
        }
        transpose8(v);
        UNROLL
        for (int l = 0; l < 8; l++) {
            _mm256_storeu2_m128i(halves + wire_octet(t, l + 8), halves + wire_octet(t, l), v[l]);
        }
    }
}

void poly_from_wire_order(poly *r, const poly *a) {
    const __m128i *halves = (const __m128i *)a->c;
    for (int t = 0; t < 6; t++) {
        lanes v[8];
        UNROLL
        for (int l = 0; l < 8; l++) {
            v[l] = _mm256_loadu2_m128i(halves + wire_octet(t, l + 8), halves + wire_octet(t, l));
        }
        transpose8(v);
        UNROLL
        for (int i = 0; i < 8; i++) {
            WRITE(r)[6 * i + t] = v[i];
        }
    }
}
