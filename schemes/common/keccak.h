/* SHA-3 and SHAKE (FIPS 202).
 *
 * An operation describes all its hashes as jobs of one batch, with their dependencies, and runs
 * the batch once. The portable back end takes them in turn; a vector one keeps KECCAK_WAYS sponges
 * of any rate and length in flight. Lengths, and the number of blocks a sink takes, must be public.
 */
#ifndef KEMBENCH_KECCAK_H
#define KEMBENCH_KECCAK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/bytes.h"

enum { SHAKE128_RATE = 168, KECCAK_SINK_SLACK = 16, KECCAK_MAX_JOBS = 32 };

/* The rate in bytes, and above it the domain bits with the first bit of padding. */
typedef enum {
    SHAKE128 = SHAKE128_RATE | 0x1F << 8,
    SHAKE256 = 136 | 0x1F << 8,
    SHA3_256 = 136 | 0x06 << 8,
    SHA3_512 = 72 | 0x06 << 8,
} keccak_function;

/* A set of the jobs of one batch; join sets with |. */
typedef uint32_t keccak_jobs;

/* Takes one block of output, and returns whether it wants another. It may load, but not use,
 * KECCAK_SINK_SLACK bytes after the block. */
typedef bool keccak_sink(void *context, const uint8_t *block);

typedef struct {
    keccak_function function;
    keccak_jobs after; /* earlier jobs that write this one's input */
    byte_span in[2];   /* the input is their concatenation */
    void *out;         /* out_length bytes, or the sink's context */
    size_t out_length;
    keccak_sink *sink; /* optional, for output of unknown length */
} keccak_job;

typedef struct {
    unsigned count;
    keccak_job jobs[KECCAK_MAX_JOBS];
} keccak_batch;

static inline void keccak_begin(keccak_batch *batch) {
    batch->count = 0;
}

/* Jobs start in the order added, so add the longest chain first. The caller bounds their number. */
static inline keccak_jobs keccak_add(keccak_batch *batch, keccak_job job) {
    batch->jobs[batch->count] = job;
    return (keccak_jobs)1 << batch->count++;
}

static inline keccak_jobs keccak_all_jobs(const keccak_batch *batch) {
    return (keccak_jobs)(((uint64_t)1 << batch->count) - 1);
}

/* Runs every job, and leaves the batch empty. */
void keccak_run(keccak_batch *batch);

/* One hash on its own. The output may overlap the input. */
void keccak_run_one(keccak_job job);

#endif
