/* The blocks BLAKE2b-512(seed || nonce || counter). */
#include "common/blake2b.h"
#include "symmetric.h"

void prg_expand(keccak_batch *batch, keccak_jobs after, const uint8_t seed[SEED_BYTES],
                uint8_t nonce, const prg_stream streams[2]) {
    (void)after;
    hash_finish(batch);
    for (int i = 0; i < 2; i++) {
        blake2b_stream(streams[i].out, streams[i].length, seed, (uint8_t)(nonce + i));
    }
}
