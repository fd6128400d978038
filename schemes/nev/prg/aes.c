/* AES-256 in counter mode, with the seed as the key and the nonce as the first byte of the IV. */
#include "common/aes.h"

#include "common/ct.h"
#include "symmetric.h"

void prg_expand(keccak_batch *batch, keccak_jobs after, const uint8_t seed[SEED_BYTES],
                uint8_t nonce, const prg_stream streams[2]) {
    aes256_key key;
    (void)after;
    hash_finish(batch);
    aes256_expand(&key, seed);
    for (int i = 0; i < 2; i++) {
        const uint8_t iv[16] = {(uint8_t)(nonce + i)};
        aes256_ctr(streams[i].out, streams[i].length, &key, iv);
    }
    ct_wipe(&key, sizeof key);
}
