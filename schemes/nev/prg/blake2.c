/* The blocks BLAKE2b-512(seed || nonce || counter). */
#include "common/blake2b.h"
#include "symmetric.h"

void prg_expand(keccak_batch *batch, keccak_jobs after, const uint8_t seed[SEED_BYTES],
                uint8_t nonce, const prg_stream streams[2]) {
    (void)after;
    hash_finish(batch);
    const blake2b_output outputs[2] = {{streams[0].out, streams[0].length},
                                       {streams[1].out, streams[1].length}};
    blake2b_streams(outputs, 2, seed, nonce);
}
