/* RSA-OAEP (RFC 8017) with SHA-256 and e = 65537.
 * pk is n; sk is n, d, p, q, dP, dQ and qInv; all are big-endian and of fixed width. */
#include <openssl/param_build.h>
#include <openssl/rsa.h>
#include <string.h>

#include "common/ct.h"
#include "common/encrypt.h"
#include "keys.h"

enum { FULL = PARAM_BITS / 8, HALF = FULL / 2, PARTS = 7, HASH_BYTES = 32 };
_Static_assert(CRYPTO_PUBLICKEYBYTES == FULL && CRYPTO_CIPHERTEXTBYTES == FULL, "pk and ct");
_Static_assert(CRYPTO_SECRETKEYBYTES == 2 * FULL + 5 * HALF, "sk");
_Static_assert(CRYPTO_MESSAGEBYTES == FULL - 2 * HASH_BYTES - 2, "m");

static const struct {
    char name[20];
    int bytes;
} LAYOUT[PARTS] = {
    {OSSL_PKEY_PARAM_RSA_N, FULL},
    {OSSL_PKEY_PARAM_RSA_D, FULL},
    {OSSL_PKEY_PARAM_RSA_FACTOR1, HALF},
    {OSSL_PKEY_PARAM_RSA_FACTOR2, HALF},
    {OSSL_PKEY_PARAM_RSA_EXPONENT1, HALF},
    {OSSL_PKEY_PARAM_RSA_EXPONENT2, HALF},
    {OSSL_PKEY_PARAM_RSA_COEFFICIENT1, HALF},
};

/* From the first `parts` numbers of the layout. */
static EVP_PKEY *load_key(const unsigned char *bytes, int parts) {
    BIGNUM *numbers[PARTS] = {NULL};
    OSSL_PARAM_BLD *builder = OSSL_PARAM_BLD_new();
    bool built =
        builder != NULL && OSSL_PARAM_BLD_push_uint(builder, OSSL_PKEY_PARAM_RSA_E, RSA_F4);
    for (int i = 0; i < parts && built; bytes += LAYOUT[i++].bytes) {
        numbers[i] = BN_bin2bn(bytes, LAYOUT[i].bytes, NULL);
        built = numbers[i] != NULL && OSSL_PARAM_BLD_push_BN(builder, LAYOUT[i].name, numbers[i]);
    }
    OSSL_PARAM *params = built ? OSSL_PARAM_BLD_to_param(builder) : NULL;
    const int selection = parts == PARTS ? EVP_PKEY_KEYPAIR : EVP_PKEY_PUBLIC_KEY;
    EVP_PKEY *key = params == NULL ? NULL : key_from("RSA", selection, params);
    OSSL_PARAM_free(params);
    OSSL_PARAM_BLD_free(builder);
    for (int i = 0; i < parts; i++) {
        BN_clear_free(numbers[i]);
    }
    return key;
}

static bool choose_oaep(EVP_PKEY_CTX *context) {
    return EVP_PKEY_CTX_set_rsa_padding(context, RSA_PKCS1_OAEP_PADDING) == 1 &&
           EVP_PKEY_CTX_set_rsa_oaep_md(context, EVP_sha256()) == 1;
}

int crypto_encrypt_keypair(unsigned char *pk, unsigned char *sk) {
    EVP_PKEY *key = EVP_PKEY_Q_keygen(NULL, NULL, "RSA", (size_t)PARAM_BITS);
    bool stored = key != NULL;
    for (int i = 0, at = 0; i < PARTS && stored; at += LAYOUT[i++].bytes) {
        BIGNUM *number = NULL;
        stored = EVP_PKEY_get_bn_param(key, LAYOUT[i].name, &number) == 1 &&
                 BN_bn2binpad(number, sk + at, LAYOUT[i].bytes) > 0;
        BN_clear_free(number);
    }
    EVP_PKEY_free(key);
    memcpy(pk, sk, FULL);
    return stored ? 0 : -1;
}

int crypto_encrypt(unsigned char *c, unsigned long long *clen, const unsigned char *m,
                   unsigned long long mlen, const unsigned char *pk) {
    if (mlen > CRYPTO_MESSAGEBYTES) {
        return -1;
    }
    /* libcrypto has padded the message before it writes c, so the two may overlap. */
    EVP_PKEY_CTX *context = context_of(load_key(pk, 1));
    size_t length = FULL;
    const bool done = EVP_PKEY_encrypt_init(context) == 1 && choose_oaep(context) &&
                      EVP_PKEY_encrypt(context, c, &length, m, mlen) == 1;
    EVP_PKEY_CTX_free(context);
    *clen = length;
    return done ? 0 : -1;
}

int crypto_encrypt_open(unsigned char *m, unsigned long long *mlen, const unsigned char *c,
                        unsigned long long clen, const unsigned char *sk) {
    if (clen != FULL) {
        return -1;
    }
    EVP_PKEY_CTX *context = context_of(load_key(sk, PARTS));
    unsigned char opened[FULL]; /* libcrypto asks for more room than m has */
    size_t length = FULL;
    const bool done = EVP_PKEY_decrypt_init(context) == 1 && choose_oaep(context) &&
                      EVP_PKEY_decrypt(context, opened, &length, c, clen) == 1;
    EVP_PKEY_CTX_free(context);
    *mlen = done ? length : 0;
    memcpy(m, opened, *mlen);
    ct_wipe(opened, FULL);
    return done ? 0 : -1;
}
