/* The face of a KEM plug-in, with SUPERCOP's signatures. The build defines the four CRYPTO_*BYTES
 * sizes from the manifest. */
#ifndef KEMBENCH_KEM_H
#define KEMBENCH_KEM_H

#include "common/loader.h"

/* Each returns 0 for success. The output of crypto_kem_dec may overlap its inputs. */
int crypto_kem_keypair(unsigned char *pk, unsigned char *sk);
int crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk);
int crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk);

#endif
