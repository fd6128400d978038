/* SHAKE256(seed || nonce). */
#include "symmetric.h"

void prg_expand(keccak_batch *batch, keccak_jobs after, const uint8_t seed[SEED_BYTES],
                uint8_t nonce, const prg_stream streams[2]) {
    const uint8_t nonces[2] = {nonce, (uint8_t)(nonce + 1)};
    for (int i = 0; i < 2; i++) {
        keccak_add(batch, (keccak_job){.function = SHAKE256,
                                       .after = after,
                                       .in = {{seed, SEED_BYTES}, {nonces + i, 1}},
                                       .out = streams[i].out,
                                       .out_length = streams[i].length});
    }
    keccak_run(batch);
}
