/* The padding and chaining that SHA-1 and SHA-2 share (FIPS 180-4, section 5). Include it after
 * sha1_template.h or sha2_template.h, with the same macros. */
#include "common/blocks.h"
#include "common/ct.h"

void NAME()(uint8_t out[NAME(_words) * sizeof(WORD)], byte_span a, byte_span b) {
    struct {
        WORD hash[NAME(_words)], w[16];
    } state;
    uint8_t *const block = (uint8_t *)state.w;
    const uint64_t bits = 8 * ((uint64_t)a.length + b.length);
    NAME(_start)(state.hash);

    size_t used;
    while ((used = take_block(block, sizeof state.w, &a, &b)) >= sizeof state.w) {
        NAME(_compress)(state.hash, state.w);
    }
    block[used] = 0x80;
    if (used >= sizeof state.w - 2 * sizeof(WORD)) {
        NAME(_compress)(state.hash, state.w);
        memset(block, 0, sizeof state.w);
    }
    store_le64(block + sizeof state.w - 8, __builtin_bswap64(bits));
    NAME(_compress)(state.hash, state.w);

    for (unsigned i = 0; i < NAME(_words); i++) {
        const WORD word = SWAP_BYTES(state.hash[i]);
        memcpy(out + i * sizeof word, &word, sizeof word);
    }
    ct_wipe(&state, sizeof state);
}
