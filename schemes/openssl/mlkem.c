/* ML-KEM (FIPS 203) of OpenSSL 3.5 and later, as `calls` in scheme.toml describes it. */
#include <openssl/provider.h>

#include "keys.h"

#define ALGORITHM (PARAM_K == 2 ? "ML-KEM-512" : PARAM_K == 3 ? "ML-KEM-768" : "ML-KEM-1024")

#if OPENSSL_VERSION_PREREQ(3, 5)
/* By default libcrypto tries each secret key that it imports with an encapsulation and a
 * decapsulation. FIPS 203 does not ask for that, and no other plug-in pays for it. */
__attribute__((constructor)) static void skip_trial_of_imported_keys(void) {
    OSSL_PROVIDER_add_conf_parameter(OSSL_PROVIDER_try_load(NULL, "default", 1),
                                     "ml-kem.import_pct_type", "none");
}
#endif

bool mlkem_keypair(unsigned char *pk, unsigned char *sk, const unsigned char seed[64]) {
    const OSSL_PARAM params[] = {bytes_param("seed", seed, 64), OSSL_PARAM_END};
    EVP_PKEY *key = NULL;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, ALGORITHM, NULL);
    const bool done = EVP_PKEY_keygen_init(context) == 1 &&
                      EVP_PKEY_CTX_set_params(context, params) == 1 &&
                      EVP_PKEY_generate(context, &key) == 1 &&
                      get_bytes(key, OSSL_PKEY_PARAM_PUB_KEY, pk, CRYPTO_PUBLICKEYBYTES) &&
                      get_bytes(key, OSSL_PKEY_PARAM_PRIV_KEY, sk, CRYPTO_SECRETKEYBYTES);
    EVP_PKEY_CTX_free(context);
    EVP_PKEY_free(key);
    return done;
}

static EVP_PKEY_CTX *context_for(const char *part, const unsigned char *key, size_t length) {
    OSSL_PARAM params[] = {bytes_param(part, key, length), OSSL_PARAM_END};
    return context_of(key_from(ALGORITHM, EVP_PKEY_KEYPAIR, params));
}

bool mlkem_parse_pk(EVP_PKEY_CTX **context, const unsigned char *pk) {
    *context = context_for(OSSL_PKEY_PARAM_PUB_KEY, pk, CRYPTO_PUBLICKEYBYTES);
    return *context != NULL && EVP_PKEY_encapsulate_init(*context, NULL) == 1;
}

bool mlkem_parse_sk(EVP_PKEY_CTX **context, const unsigned char *sk) {
    *context = context_for(OSSL_PKEY_PARAM_PRIV_KEY, sk, CRYPTO_SECRETKEYBYTES);
    return *context != NULL && EVP_PKEY_decapsulate_init(*context, NULL) == 1;
}

int mlkem_set_coins(EVP_PKEY_CTX *context, const unsigned char m[32]) {
    const OSSL_PARAM params[] = {bytes_param("ikme", m, 32), OSSL_PARAM_END};
    return EVP_PKEY_CTX_set_params(context, params);
}
