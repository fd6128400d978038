/* NEV-PKE (section 3.2) and NEV-PKE' (section 4.2). Keys and ciphertexts are in NTT form. */
#ifndef NEV_PKE_H
#define NEV_PKE_H

#include "symmetric.h"

void pke_keypair(uint8_t pk[POLY_BYTES], uint8_t sk[POLY_BYTES], const uint8_t sigma[SEED_BYTES]);

/* Finishes the caller's batch, whose jobs `rho_after` write rho, along with its own hashing. */
void pke_encrypt(uint8_t ct[POLY_BYTES], const uint8_t pk[POLY_BYTES], const uint8_t m[SEED_BYTES],
                 const uint8_t rho[SEED_BYTES], keccak_batch *batch, keccak_jobs rho_after);

void pke_decrypt(uint8_t m[SEED_BYTES], const uint8_t sk[POLY_BYTES], const uint8_t ct[POLY_BYTES]);

#endif
