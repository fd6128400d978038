#include "common/blake2b.h"

#include "common/blake2b_scalar.h"
#include "common/blocks.h"
#include "common/ct.h"

static NEVER_INLINE void blake2b_compress(lane h[8], const lane m[16], uint64_t offset, bool last) {
    blake2b_f(h, m, offset, last);
}

void blake2b(uint8_t *out, size_t out_length, byte_span a, byte_span b) {
    struct {
        lane h[8], m[16];
    } state;
    blake2b_start(state.h, out_length);

    const size_t length = a.length + b.length;
    size_t offset = 0;
    do {
        offset += take_block((uint8_t *)state.m, sizeof state.m, &a, &b);
        blake2b_compress(state.h, state.m, offset, offset == length);
    } while (offset < length);

    memcpy(out, state.h, out_length);
    ct_wipe(&state, sizeof state);
}
