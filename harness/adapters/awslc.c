/* A KEM of AWS-LC, through EVP. The prototypes are those of its manual, so that no header is
 * needed. Like libcrypto's own functions, these return 1 on success. */
#include "adapter.h"

static struct {
    int (*OBJ_sn2nid)(const char *name);
    void (*ERR_clear_error)(void);
    void *(*EVP_PKEY_CTX_new_id)(int type, void *engine);
    void *(*EVP_PKEY_CTX_new)(void *key, void *engine);
    void (*EVP_PKEY_CTX_free)(void *operation);
    int (*EVP_PKEY_CTX_kem_set_params)(void *operation, int algorithm);
    int (*EVP_PKEY_keygen_init)(void *operation);
    int (*EVP_PKEY_keygen_deterministic)(void *operation, void **key, const byte *coins,
                                         size_t *coins_length);
    int (*EVP_PKEY_get_raw_public_key)(const void *key, byte *out, size_t *length);
    int (*EVP_PKEY_get_raw_private_key)(const void *key, byte *out, size_t *length);
    void *(*EVP_PKEY_kem_new_raw_public_key)(int algorithm, const byte *key, size_t length);
    void *(*EVP_PKEY_kem_new_raw_secret_key)(int algorithm, const byte *key, size_t length);
    void (*EVP_PKEY_free)(void *key);
    int (*EVP_PKEY_encapsulate_deterministic)(void *operation, byte *ct, size_t *ct_length,
                                              byte *ss, size_t *ss_length, const byte *coins,
                                              size_t *coins_length);
    int (*EVP_PKEY_decapsulate)(void *operation, byte *ss, size_t *ss_length, const byte *ct,
                                size_t ct_length);
} crypto;

static int key_type;
static int algorithm;

#define FIND(name) look_up((void *)&crypto.name, library, #name)

int awslc_start(void *library, const char *name) {
    if (!(FIND(OBJ_sn2nid) && FIND(ERR_clear_error) && FIND(EVP_PKEY_CTX_new_id) &&
          FIND(EVP_PKEY_CTX_new) && FIND(EVP_PKEY_CTX_free) && FIND(EVP_PKEY_CTX_kem_set_params) &&
          FIND(EVP_PKEY_keygen_init) && FIND(EVP_PKEY_keygen_deterministic) &&
          FIND(EVP_PKEY_get_raw_public_key) && FIND(EVP_PKEY_get_raw_private_key) &&
          FIND(EVP_PKEY_kem_new_raw_public_key) && FIND(EVP_PKEY_kem_new_raw_secret_key) &&
          FIND(EVP_PKEY_free) && FIND(EVP_PKEY_encapsulate_deterministic) &&
          FIND(EVP_PKEY_decapsulate))) {
        return 0;
    }
    key_type = crypto.OBJ_sn2nid("KEM");
    algorithm = crypto.OBJ_sn2nid(name);
    return key_type != 0 && algorithm != 0;
}

int awslc_keypair(byte *pk, size_t *pk_length, byte *sk, size_t *sk_length, const byte *coins,
                  size_t coins_length) {
    void *key = NULL;
    void *operation = crypto.EVP_PKEY_CTX_new_id(key_type, NULL);
    const bool done = operation != NULL &&
                      crypto.EVP_PKEY_CTX_kem_set_params(operation, algorithm) &&
                      crypto.EVP_PKEY_keygen_init(operation) &&
                      crypto.EVP_PKEY_keygen_deterministic(operation, &key, coins, &coins_length) &&
                      crypto.EVP_PKEY_get_raw_public_key(key, pk, pk_length) &&
                      crypto.EVP_PKEY_get_raw_private_key(key, sk, sk_length);
    crypto.EVP_PKEY_CTX_free(operation);
    crypto.EVP_PKEY_free(key);
    return done;
}

/* A context that has taken over the key. */
static void *prepare(void *key) {
    if (key == NULL) {
        crypto.ERR_clear_error();
        return NULL;
    }
    void *operation = crypto.EVP_PKEY_CTX_new(key, NULL);
    crypto.EVP_PKEY_free(key);
    return operation;
}

void *awslc_parse_pk(const byte *pk, size_t length) {
    return prepare(crypto.EVP_PKEY_kem_new_raw_public_key(algorithm, pk, length));
}

void *awslc_parse_sk(const byte *sk, size_t length) {
    return prepare(crypto.EVP_PKEY_kem_new_raw_secret_key(algorithm, sk, length));
}

int awslc_enc(void *operation, byte *ct, size_t *ct_length, byte *ss, size_t *ss_length,
              const byte *coins, size_t coins_length) {
    return crypto.EVP_PKEY_encapsulate_deterministic(operation, ct, ct_length, ss, ss_length, coins,
                                                     &coins_length);
}

int awslc_dec(void *operation, byte *ss, size_t *ss_length, const byte *ct, size_t ct_length) {
    return crypto.EVP_PKEY_decapsulate(operation, ss, ss_length, ct, ct_length);
}

void awslc_free(void *operation) {
    crypto.EVP_PKEY_CTX_free(operation);
}
