/* K-PKE of FIPS 203, for any q, n, rank, noise and widths. */
#ifndef MLWE_PKE_H
#define MLWE_PKE_H

#include "common/keccak.h"
#include "common/keccak_ways.h"
#include "params.h"

/* The jobs that a transform may put in the batch it hands to pke_encrypt. */
enum { PKE_SPARE_JOBS = 4 };

/* For a transform whose ciphertext and key come from `count` encryptions. */
#define ASSERT_ENCAPSULATIONS(count)                                                               \
    _Static_assert(CRYPTO_CIPHERTEXTBYTES == (count) * CT_BYTES,                                   \
                   "sizes.ct must be n (k du + dv) / 8 for each encryption");                      \
    _Static_assert(CRYPTO_BYTES == (count) * MESSAGE_BYTES,                                        \
                   "sizes.ss must be n dm / 8 for each encryption")

/* Algorithm 13, after G. `seeds` is rho || sigma. */
void pke_keypair(uint8_t pk[PK_BYTES], uint8_t sk[PKE_SK_BYTES],
                 const uint8_t seeds[2 * SEED_BYTES]);

/* The hash of pk is a long chain, and needs element i of t only once it gets there. So the matrix
 * can be sampled in stages, with the hash in a spare way of all but the first. That pays where the
 * ways hold two rows, but not the whole matrix. */
#define PKE_HASHES_BESIDE (2 * PARAM_K <= KECCAK_WAYS && KECCAK_WAYS < PARAM_K * PARAM_K)

/* Only there: pke_keypair, and the job `hash`, whose one span is pk. */
void pke_keypair_and_hash(uint8_t pk[PK_BYTES], uint8_t sk[PKE_SK_BYTES],
                          const uint8_t seeds[2 * SEED_BYTES], keccak_job hash);

/* Algorithm 14. It runs `batch` together with its own hashing, and reads m only afterwards.
 * `coins` is read once the jobs `coins_after` are done, so the batch may derive both. */
void pke_encrypt(uint8_t ct[CT_BYTES], const uint8_t pk[PK_BYTES], const uint8_t m[MESSAGE_BYTES],
                 const uint8_t coins[SEED_BYTES], keccak_batch *batch, keccak_jobs coins_after);

/* Algorithm 15. */
void pke_decrypt(uint8_t m[MESSAGE_BYTES], const uint8_t sk[PKE_SK_BYTES],
                 const uint8_t ct[CT_BYTES]);

#endif
