/* The face of an encryption plug-in, with SUPERCOP's signatures. The build defines
 * CRYPTO_PUBLICKEYBYTES and CRYPTO_SECRETKEYBYTES, CRYPTO_MESSAGEBYTES for the longest message, and
 * CRYPTO_CIPHERTEXTBYTES for its ciphertext. */
#ifndef KEMBENCH_ENCRYPT_H
#define KEMBENCH_ENCRYPT_H

#include "common/loader.h"

/* Each returns 0 for success. An output may be at the address of an input. */
int crypto_encrypt_keypair(unsigned char *pk, unsigned char *sk);
int crypto_encrypt(unsigned char *c, unsigned long long *clen, const unsigned char *m,
                   unsigned long long mlen, const unsigned char *pk);
/* m has room for CRYPTO_MESSAGEBYTES. */
int crypto_encrypt_open(unsigned char *m, unsigned long long *mlen, const unsigned char *c,
                        unsigned long long clen, const unsigned char *sk);

#endif
