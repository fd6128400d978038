/* The two ways from a polynomial to a message, for the back ends that have vectors. The includer
 * defines pack_symbols(m, i, low, high), which writes the 2 LANES symbols from the i-th on. */
#ifndef MLWE_VECTOR_DECODERS_H
#define MLWE_VECTOR_DECODERS_H

#include "message.h" /* kernel code */
#include "vector/compress.h"

static ALWAYS_INLINE lanes round_twice(const uint8_t *v, const poly *sigma, int i) {
    const lanes w =
        lanes_sub(lanes_mod_decompress(unpack(v, i, DV), DV, Q), lanes_load(sigma->c + i));
    return lanes_mod_compress(w, DM, Q, COMPRESS_FACTOR(DM, Q));
}

void poly_two_roundings(uint8_t m[MESSAGE_BYTES], const uint8_t v[V_BYTES], const poly *sigma) {
    UNROLL
    for (int i = 0; i < N; i += 2 * LANES) {
        pack_symbols(m, i, round_twice(v, sigma, i), round_twice(v, sigma, i + LANES));
    }
}

static ALWAYS_INLINE lanes round_once(const uint8_t *v, const poly *sigma, int i) {
    return one_rounding_symbol(unpack(v, i, DV), lanes_load(sigma->c + i));
}

void poly_one_rounding(uint8_t m[MESSAGE_BYTES], const uint8_t v[V_BYTES], const poly *sigma) {
    UNROLL
    for (int i = 0; i < N; i += 2 * LANES) {
        pack_symbols(m, i, round_once(v, sigma, i), round_once(v, sigma, i + LANES));
    }
}

#endif
