#include "common/keccak.h"

/* A job depends only on earlier ones, so the order of the batch is a valid schedule. */
void keccak_run(keccak_batch *batch) {
    for (unsigned i = 0; i < batch->count; i++) {
        keccak_run_one(batch->jobs[i]);
    }
    batch->count = 0;
}
