/* SHA-256 and SHA-512. */
#include "common/sha2.h"
#include "symmetric.h"

keccak_jobs hash_schedule(keccak_batch *batch, keccak_jobs after, void *out, size_t length,
                          byte_span a, byte_span b) {
    (void)batch;
    (length == SEED_BYTES ? sha256 : sha512)(out, a, b);
    return after;
}

void hash_finish(keccak_batch *batch) {
    (void)batch;
}
