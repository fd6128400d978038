/* Our ML-KEM-768 behind the stand-ins for libraries. */
#ifndef KEMBENCH_MOCKS_MLKEM_H
#define KEMBENCH_MOCKS_MLKEM_H

#include <stddef.h>
#include <stdint.h>

enum { PK_BYTES = 1184, SK_BYTES = 2400, CT_BYTES = 1088, SS_BYTES = 32, SEED_BYTES = 64 };

/* `coins` has 64 bytes for keypair, and 32 for enc. */
int mlkem_keypair(uint8_t *pk, uint8_t *sk, const uint8_t *coins);
int mlkem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const uint8_t *coins);
int mlkem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

#endif
