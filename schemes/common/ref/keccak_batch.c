#include "common/keccak.h"
#include "common/keccak_sponge.h"

/* A job depends only on earlier ones, so the order of the batch is a valid schedule. */
void keccak_run(keccak_batch *batch) {
    for (unsigned i = 0; i < batch->count; i++) {
        keccak_run_one(batch->jobs[i]);
    }
    batch->count = 0;
}

/* With one way, a guest would gain nothing. */
void keccak_run_beside(const keccak_batch *batch, keccak_jobs jobs, keccak_guest *guest,
                       const uint8_t *written) {
    (void)guest;
    (void)written;
    for (unsigned i = 0; i < batch->count; i++) {
        if (jobs >> i & 1) {
            keccak_run_one(batch->jobs[i]);
        }
    }
}
