/* A KEM of OpenSSL 3 or later, through EVP. The prototypes are those of its manual, so that no
 * header is needed. Like libcrypto's own functions, these return 1 on success. */
#include "adapter.h"

static struct {
    int (*OPENSSL_init_crypto)(uint64_t options, const void *settings);
    void *(*OSSL_PROVIDER_try_load)(void *context, const char *name, int retain_fallbacks);
    int (*OSSL_PROVIDER_add_conf_parameter)(void *provider, const char *name, const char *value);
    int (*RAND_set_rand_method)(const void *method);
    void (*ERR_clear_error)(void);
    void *(*EVP_PKEY_CTX_new_from_name)(void *context, const char *name, const char *query);
    void *(*EVP_PKEY_CTX_new_from_pkey)(void *context, void *key, const char *query);
    void (*EVP_PKEY_CTX_free)(void *operation);
    int (*EVP_PKEY_keygen_init)(void *operation);
    int (*EVP_PKEY_keygen)(void *operation, void **key);
    int (*EVP_PKEY_get_octet_string_param)(const void *key, const char *name, byte *out,
                                           size_t room, size_t *length);
    void *(*EVP_PKEY_new_raw_public_key_ex)(void *context, const char *name, const char *query,
                                            const byte *key, size_t length);
    void *(*EVP_PKEY_new_raw_private_key_ex)(void *context, const char *name, const char *query,
                                             const byte *key, size_t length);
    void (*EVP_PKEY_free)(void *key);
    int (*EVP_PKEY_encapsulate_init)(void *operation, const void *params);
    int (*EVP_PKEY_decapsulate_init)(void *operation, const void *params);
    int (*EVP_PKEY_encapsulate)(void *operation, byte *ct, size_t *ct_length, byte *ss,
                                size_t *ss_length);
    int (*EVP_PKEY_decapsulate)(void *operation, byte *ss, size_t *ss_length, const byte *ct,
                                size_t ct_length);
} crypto;

static const char *algorithm;
static const char *query; /* names the provider */

static int draw(byte *out, int length) {
    return length >= 0 && randombytes(out, (size_t)length) == 0;
}

static int is_seeded(void) {
    return 1;
}

/* RAND_METHOD. Every KEM then draws from the loader, whatever parameters it has for its seeds. */
static const struct {
    int (*seed)(const void *in, int length);
    int (*bytes)(byte *out, int length);
    void (*cleanup)(void);
    int (*add)(const void *in, int length, double entropy);
    int (*pseudorand)(byte *out, int length);
    int (*status)(void);
} LOADERS_COINS = {.bytes = draw, .pseudorand = draw, .status = is_seeded};

#define FIND(name) look_up((void *)&crypto.name, library, #name)

int openssl_start(void *library, const char *name, const char *module, const char *properties) {
    enum { NO_LOAD_CONFIG = 0x80 };
    algorithm = name;
    query = properties;
    if (!(FIND(OPENSSL_init_crypto) && FIND(OSSL_PROVIDER_try_load) && FIND(RAND_set_rand_method) &&
          FIND(ERR_clear_error) && FIND(EVP_PKEY_CTX_new_from_name) &&
          FIND(EVP_PKEY_CTX_new_from_pkey) && FIND(EVP_PKEY_CTX_free) &&
          FIND(EVP_PKEY_keygen_init) && FIND(EVP_PKEY_keygen) &&
          FIND(EVP_PKEY_get_octet_string_param) && FIND(EVP_PKEY_new_raw_public_key_ex) &&
          FIND(EVP_PKEY_new_raw_private_key_ex) && FIND(EVP_PKEY_free) &&
          FIND(EVP_PKEY_encapsulate_init) && FIND(EVP_PKEY_decapsulate_init) &&
          FIND(EVP_PKEY_encapsulate) && FIND(EVP_PKEY_decapsulate)) ||
        crypto.OPENSSL_init_crypto(NO_LOAD_CONFIG, NULL) != 1) {
        return 0;
    }
    void *provider = crypto.OSSL_PROVIDER_try_load(NULL, module, 1);
    if (provider == NULL) {
        return 0;
    }
    /* Since 3.5, libcrypto tries each ML-KEM secret key that it imports with an encapsulation and
     * a decapsulation. FIPS 203 does not ask for that, and no other plug-in pays for it. */
    if (FIND(OSSL_PROVIDER_add_conf_parameter)) {
        crypto.OSSL_PROVIDER_add_conf_parameter(provider, "ml-kem.import_pct_type", "none");
    }
    return crypto.RAND_set_rand_method(&LOADERS_COINS);
}

int openssl_keypair(byte *pk, size_t *pk_length, byte *sk, size_t *sk_length) {
    void *key = NULL;
    void *operation = crypto.EVP_PKEY_CTX_new_from_name(NULL, algorithm, query);
    const bool done =
        operation != NULL && crypto.EVP_PKEY_keygen_init(operation) == 1 &&
        crypto.EVP_PKEY_keygen(operation, &key) == 1 &&
        crypto.EVP_PKEY_get_octet_string_param(key, "encoded-pub-key", pk, *pk_length, pk_length) &&
        crypto.EVP_PKEY_get_octet_string_param(key, "priv", sk, *sk_length, sk_length);
    crypto.EVP_PKEY_CTX_free(operation);
    crypto.EVP_PKEY_free(key);
    return done;
}

/* A context that is ready for its operation, and has taken over the key. */
static void *prepare(void *key, int (*begin)(void *, const void *)) {
    void *operation = key == NULL ? NULL : crypto.EVP_PKEY_CTX_new_from_pkey(NULL, key, query);
    crypto.EVP_PKEY_free(key);
    if (operation != NULL && begin(operation, NULL) == 1) {
        return operation;
    }
    crypto.EVP_PKEY_CTX_free(operation);
    crypto.ERR_clear_error();
    return NULL;
}

void *openssl_parse_pk(const byte *pk, size_t length) {
    return prepare(crypto.EVP_PKEY_new_raw_public_key_ex(NULL, algorithm, query, pk, length),
                   crypto.EVP_PKEY_encapsulate_init);
}

void *openssl_parse_sk(const byte *sk, size_t length) {
    return prepare(crypto.EVP_PKEY_new_raw_private_key_ex(NULL, algorithm, query, sk, length),
                   crypto.EVP_PKEY_decapsulate_init);
}

int openssl_enc(void *operation, byte *ct, size_t *ct_length, byte *ss, size_t *ss_length) {
    return crypto.EVP_PKEY_encapsulate(operation, ct, ct_length, ss, ss_length);
}

int openssl_dec(void *operation, byte *ss, size_t *ss_length, const byte *ct, size_t ct_length) {
    return crypto.EVP_PKEY_decapsulate(operation, ss, ss_length, ct, ct_length);
}

void openssl_free(void *operation) {
    crypto.EVP_PKEY_CTX_free(operation);
}
