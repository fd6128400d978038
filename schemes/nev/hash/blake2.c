/* BLAKE2b-256 and BLAKE2b-512. */
#include "common/blake2b.h"
#include "symmetric.h"

keccak_jobs hash_schedule(keccak_batch *batch, keccak_jobs after, void *out, size_t length,
                          byte_span a, byte_span b) {
    (void)batch;
    blake2b(out, length, a, b);
    return after;
}

void hash_finish(keccak_batch *batch) {
    (void)batch;
}
