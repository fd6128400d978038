#include "common/blake2b_scalar.h"

enum { BLAKE2B_WAYS = 1 };

static NEVER_INLINE void blake2b_blocks(void *restrict blocks, const uint64_t seed[4],
                                        const uint64_t *suffixes, size_t count) {
    (void)count;
    blake2b_stream_f(blocks, seed, suffixes[0]);
}

#include "common/blake2b_streams.h"
