/* The hashes and the PRG; one file of hash/ and one of prg/ are compiled.
 *
 * An operation gathers its hashes in a Keccak batch, so that independent ones share permutations.
 * The other functions have nothing to share, and run at once. */
#ifndef NEV_SYMMETRIC_H
#define NEV_SYMMETRIC_H

#include "common/keccak.h"
#include "params.h"

/* Hashes a || b: H1 and H3 give SEED_BYTES, and H2 twice as many. The result is ready after the
 * jobs returned, or after hash_finish. */
keccak_jobs hash_schedule(keccak_batch *batch, keccak_jobs after, void *out, size_t length,
                          byte_span a, byte_span b);
void hash_finish(keccak_batch *batch);

/* Room for the first `length` bytes of PRG(seed, nonce). */
typedef struct {
    uint8_t *out;
    size_t length;
} prg_stream;

/* Fills the streams of `nonce` and `nonce` + 1, and finishes the batch, whose jobs `after` write
 * the seed. */
void prg_expand(keccak_batch *batch, keccak_jobs after, const uint8_t seed[SEED_BYTES],
                uint8_t nonce, const prg_stream streams[2]);

#endif
