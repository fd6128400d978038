#include "common/blake2b.h"
#include "common/blake2b_scalar.h"
#include "common/blocks.h"
#include "common/ct.h"

static NEVER_INLINE void blake2b_stream_block(lane h[restrict 8], const uint64_t seed[4],
                                              uint8_t nonce, uint32_t counter) {
    blake2b_stream_f(h, seed, nonce, counter);
}

void blake2b_stream(uint8_t *out, size_t length, const uint8_t seed[32], uint8_t nonce) {
    struct {
        uint64_t seed[4], block[8];
    } state;
    memcpy(state.seed, seed, sizeof state.seed);
    size_t done = 0;
    for (uint32_t counter = 0; done < length; counter++) {
        blake2b_stream_block(state.block, state.seed, nonce, counter);
        byte_span block = {(const uint8_t *)state.block, sizeof state.block};
        done += take_bytes(out + done, length - done, &block);
    }
    ct_wipe(&state, sizeof state);
}
