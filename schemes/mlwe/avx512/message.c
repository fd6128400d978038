/* From a message to a polynomial, and the two ways back. */
#include <string.h>

#include "common/simd/avx512.h"

#include "vector/compress.h"

void poly_from_message(poly *a, const uint8_t m[MESSAGE_BYTES]) {
    if (DM > 1) {
        decompress(a, m, DM, Q);
        return;
    }
    for (int i = 0; i < N; i += LANES) {
        uint32_t bits;
        memcpy(&bits, m + i / 8, sizeof bits);
        lanes_store(a->c + i, lanes_and(hide_mask(_mm512_movm_epi16(bits)), splat((Q + 1) / 2)));
    }
}

/* Symbols i to i + 63 of a message, each below 2^dm. */
static ALWAYS_INLINE void pack_symbols(uint8_t *m, int i, lanes low, lanes high) {
    if (DM > 1) {
        pack(m, i, DM, low);
        pack(m, i + LANES, DM, high);
        return;
    }
    const uint64_t bits =
        _mm512_test_epi16_mask(low, low) | (uint64_t)_mm512_test_epi16_mask(high, high) << LANES;
    memcpy(m + i / 8, &bits, sizeof bits);
}

#include "vector/decoders.h" /* kernel code */
