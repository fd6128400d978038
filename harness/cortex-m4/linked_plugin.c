/* plugin_load for a firmware image. The build defines the sizes and SYMBOL_*. */
#include "plugin.h"

#pragma weak kembench_kernels

int SYMBOL_KEYPAIR(unsigned char *pk, unsigned char *sk);
#ifdef CRYPTO_BYTES
int SYMBOL_ENC(unsigned char *ct, unsigned char *ss, const unsigned char *pk);
int SYMBOL_DEC(unsigned char *ss, const unsigned char *ct, const unsigned char *sk);
#define KIND .enc = SYMBOL_ENC, .dec = SYMBOL_DEC, .bytes[SS] = CRYPTO_BYTES
#else
encrypt_function SYMBOL_ENC, SYMBOL_DEC;
#define KIND .encrypt = SYMBOL_ENC, .open = SYMBOL_DEC, .bytes[SS] = CRYPTO_MESSAGEBYTES
#endif

plugin plugin_load(arguments *args) {
    (void)args;
    plugin p = {.keypair = SYMBOL_KEYPAIR,
                .bytes[PK] = CRYPTO_PUBLICKEYBYTES,
                .bytes[SK] = CRYPTO_SECRETKEYBYTES,
                .bytes[CT] = CRYPTO_CIPHERTEXTBYTES,
                KIND};
    if (&kembench_kernels != NULL) {
        p.kernels = kembench_kernels.kernels;
        p.kernel_count = kembench_kernels.count;
    }
    return p;
}
