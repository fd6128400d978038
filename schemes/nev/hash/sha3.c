/* SHA3-256 and SHA3-512. */
#include "symmetric.h"

keccak_jobs hash_schedule(keccak_batch *batch, keccak_jobs after, void *out, size_t length,
                          byte_span a, byte_span b) {
    return keccak_add(batch, (keccak_job){.function = length == SEED_BYTES ? SHA3_256 : SHA3_512,
                                          .after = after,
                                          .in = {a, b},
                                          .out = out,
                                          .out_length = length});
}

void hash_finish(keccak_batch *batch) {
    if (batch->count == 1) {
        keccak_run_one(batch->jobs[0]);
    } else if (batch->count > 1) {
        keccak_run(batch);
    }
    keccak_begin(batch);
}
