/* Arithmetic that is short and works for any prime q. An NTT would be several times as fast. */
#include "poly.h"

#include "common/ct.h"
#include "common/fields.h"
#include "common/keccak.h"
#include "common/modular.h"

/* x mod q for x <= n q^2 < 2^36, where the estimated quotient is short by at most 1. */
static int16_t reduce(uint64_t x) {
    const uint64_t quotient = x * (((uint64_t)1 << 40) / Q) >> 40;
    return mod_nonnegative((int16_t)((int16_t)(x - quotient * Q) - Q), Q);
}

void poly_add(poly *sum, const poly *a, const poly *b) {
    for (int i = 0; i < N; i++) {
        sum->c[i] = mod_nonnegative((int16_t)(a->c[i] + b->c[i] - Q), Q);
    }
}

/* Of b, only every step-th coefficient is read; the others count as 0. */
static void multiply(poly *product, const poly *a, const poly *b, int step) {
    uint16_t rotations[2 * N]; /* x^j a starts at n - j */
    uint64_t sums[N] = {0};
    for (int i = 0; i < N; i++) {
        rotations[i] = (uint16_t)(Q - a->c[i]);
        rotations[N + i] = (uint16_t)a->c[i];
    }
    for (int j = 0; j < N; j += step) {
        const uint32_t factor = (uint16_t)b->c[j];
        for (int i = 0; i < N; i++) {
            sums[i] += (uint32_t)(factor * rotations[N - j + i]);
        }
    }
    for (int i = 0; i < N; i++) {
        product->c[i] = reduce(sums[i]);
    }
    ct_wipe(rotations, sizeof rotations);
    ct_wipe(sums, sizeof sums);
}

void poly_mul(poly *product, const poly *a, const poly *b) {
    multiply(product, a, b, 1);
}

/* a(y) a(-y) is a polynomial in y^2. So log n such conjugates turn a into a number, and their
 * product over that number is 1 / a. */
bool poly_invert(poly *inverse, const poly *a) {
    poly norm = *a;
    poly conjugate;
    *inverse = (poly){{1}};
    for (int step = 1; step < N; step *= 2) {
        conjugate = norm;
        for (int i = step; i < N; i += 2 * step) {
            conjugate.c[i] = mod_nonnegative((int16_t)-norm.c[i], Q);
        }
        multiply(inverse, inverse, &conjugate, step);
        multiply(&norm, &norm, &conjugate, step);
    }
    conjugate.c[0] = 1; /* becomes norm^(q - 2) */
    for (int bit = Q_BITS - 1; bit >= 0; bit--) {
        const int16_t factor = (int16_t)((Q - 2) >> bit & 1 ? norm.c[0] : 1);
        const int16_t square = reduce((uint64_t)conjugate.c[0] * (uint64_t)conjugate.c[0]);
        conjugate.c[0] = reduce((uint64_t)square * (uint64_t)factor);
    }
    multiply(inverse, inverse, &conjugate, N);
    const bool invertible = norm.c[0] != 0;
    ct_wipe(&norm, sizeof norm);
    ct_wipe(&conjugate, sizeof conjugate);
    return invertible;
}

/* A byte for each coefficient: its first eta bits less the next eta. */
void poly_noise(poly *a, const uint8_t seed[SEED_BYTES], uint8_t nonce) {
    uint8_t bytes[N];
    keccak_run_one((keccak_job){.function = SHAKE256,
                                .in = {{seed, SEED_BYTES}, {&nonce, 1}},
                                .out = bytes,
                                .out_length = N});
    for (int i = 0; i < N; i++) {
        int value = 0;
        for (int bit = 0; bit < ETA; bit++) {
            value += (bytes[i] >> bit & 1) - (bytes[i] >> (ETA + bit) & 1);
        }
        a->c[i] = mod_nonnegative((int16_t)value, Q);
    }
    ct_wipe(bytes, sizeof bytes);
}

void poly_pack(uint8_t out[POLY_BYTES], const poly *a) {
    for (size_t i = 0; i < N / 8; i++) {
        fields_pack8(out + i * Q_BITS, a->c + 8 * i, Q_BITS);
    }
}

void poly_unpack(poly *a, const uint8_t in[POLY_BYTES]) {
    for (size_t i = 0; i < N / 8; i++) {
        fields_unpack8(a->c + 8 * i, in + i * Q_BITS, Q_BITS);
    }
    for (int i = 0; i < N; i++) { /* a field is below 2q */
        a->c[i] = mod_nonnegative((int16_t)(a->c[i] - Q), Q);
    }
}
