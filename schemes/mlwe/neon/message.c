/* From a message to a polynomial, and the two ways back. */
#include "common/simd/neon.h"

#include "vector/compress.h"

void poly_from_message(poly *a, const uint8_t m[MESSAGE_BYTES]) {
    if (DM > 1) {
        decompress(a, m, DM, Q);
        return;
    }
    const lanes low_bits = {1, 2, 4, 8, 16, 32, 64, 128};
    const lanes high_bits = lanes_shift_left(low_bits, 8);
    UNROLL
    for (int i = 0; i < N; i += 2 * LANES) {
        int16_t bits;
        memcpy(&bits, m + i / 8, sizeof bits);
        const lanes low = (lanes)vtstq_s16(splat(bits), low_bits);
        const lanes high = (lanes)vtstq_s16(splat(bits), high_bits);
        lanes_store(a->c + i, lanes_and(low, splat((Q + 1) / 2)));
        lanes_store(a->c + i + LANES, lanes_and(high, splat((Q + 1) / 2)));
    }
}

/* Symbols i to i + 15 of a message, each below 2^dm. */
static ALWAYS_INLINE void pack_symbols(uint8_t *m, int i, lanes low, lanes high) {
    if (DM > 1) {
        pack(m, i, DM, low);
        pack(m, i + LANES, DM, high);
        return;
    }
    const int16x8_t places = lanes_index();
    const lanes both = vsliq_n_s16(low, high, 8);
    const int16_t bits = lanes_sum(vshlq_s16(both, places));
    memcpy(m + i / 8, &bits, sizeof bits);
}

#include "vector/decoders.h" /* kernel code */
