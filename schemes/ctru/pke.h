/* The public-key encryption under the KEM. It does no hashing: its coins are already expanded. */
#ifndef CTRU_PKE_H
#define CTRU_PKE_H

#include <stdbool.h>
#include <stdint.h>

#include "params.h"

/* False if f is not invertible; the caller then tries fresh coins. */
bool pke_keypair(uint8_t pk[PK_BYTES], uint8_t sk[PKE_SK_BYTES],
                 const uint8_t coins[KEY_COIN_BYTES]);
/* A random message, as the bytes that the transform hashes. */
void pke_sample_message(uint8_t m[MESSAGE_BYTES], const uint8_t coins[MESSAGE_COIN_BYTES]);
/* These two accept any bytes: a field that is out of range stands for its residue. */
void pke_encrypt(uint8_t ct[CT_BYTES], const uint8_t pk[PK_BYTES], const uint8_t m[MESSAGE_BYTES],
                 const uint8_t coins[COIN_BYTES]);
void pke_decrypt(uint8_t m[MESSAGE_BYTES], const uint8_t sk[PKE_SK_BYTES],
                 const uint8_t ct[CT_BYTES]);

#endif
