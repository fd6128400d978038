/* From a message to a polynomial, and the two ways back. */
#include "common/simd/ref.h"

#include "message.h" /* kernel code */
#include "ref/compress.h"

void poly_from_message(poly *a, const uint8_t m[MESSAGE_BYTES]) {
    if (DM > 1) {
        decompress(a, m, DM, Q);
        return;
    }
    /* Not decompress: clang sees that a product by one bit is a choice, and may branch on it. */
    for (size_t i = 0; i < N / 8; i++) {
        UNROLL
        for (size_t j = 0; j < 8; j++) {
            const uint32_t mask = ct_barrier(0 - (uint32_t)(m[i] >> j & 1));
            a->c[8 * i + j] = (int16_t)(mask & (Q + 1) / 2);
        }
    }
}

void poly_two_roundings(uint8_t m[MESSAGE_BYTES], const uint8_t v[V_BYTES], const poly *sigma) {
    poly w;
    decompress(&w, v, DV, Q);
    for (size_t i = 0; i < N; i++) {
        w.c[i] = mod_compress((int16_t)(w.c[i] - sigma->c[i]), DM, Q, COMPRESS_FACTOR(DM, Q));
    }
    pack(m, &w, DM);
}

void poly_one_rounding(uint8_t m[MESSAGE_BYTES], const uint8_t v[V_BYTES], const poly *sigma) {
    poly w;
    unpack(&w, v, DV);
    for (size_t i = 0; i < N; i++) {
        w.c[i] = one_rounding_symbol(w.c[i], sigma->c[i]);
    }
    pack(m, &w, DM);
}
