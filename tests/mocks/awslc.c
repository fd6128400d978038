/* A stand-in for AWS-LC's libcrypto, with ML-KEM-768 alone. A context is a copy of its key. */
#include <stdlib.h>
#include <string.h>

#include "mlkem.h"

enum { NID_KEM = 900, NID_MLKEM = 950 };

typedef struct {
    uint8_t pk[PK_BYTES];
    uint8_t sk[SK_BYTES];
} key;

const char *awslc_version_string(void) {
    return "AWS-LC 1.2.3";
}

int OBJ_sn2nid(const char *name) {
    if (strcmp(name, "KEM") == 0) {
        return NID_KEM;
    }
    return strcmp(name, "MLKEM768") == 0 ? NID_MLKEM : 0;
}

const char *OBJ_nid2sn(int nid) {
    return nid == NID_MLKEM ? "MLKEM768" : NULL;
}

void ERR_clear_error(void) {
}

key *EVP_PKEY_CTX_new_id(int type, const void *engine) {
    return type == NID_KEM && engine == NULL ? calloc(1, sizeof(key)) : NULL;
}

key *EVP_PKEY_CTX_new(const key *original, const void *engine) {
    key *copy = EVP_PKEY_CTX_new_id(NID_KEM, engine);
    return copy == NULL ? NULL : memcpy(copy, original, sizeof *copy);
}

void EVP_PKEY_CTX_free(key *context) {
    free(context);
}

void EVP_PKEY_free(key *made) {
    free(made);
}

int EVP_PKEY_CTX_kem_set_params(const key *context, int nid) {
    return context != NULL && nid == NID_MLKEM;
}

int EVP_PKEY_keygen_init(const key *context) {
    return context != NULL;
}

int EVP_PKEY_keygen_deterministic(const key *context, key **out, const uint8_t *coins,
                                  size_t *length) {
    if (coins == NULL) {
        *length = SEED_BYTES;
        return 1;
    }
    *out = *length == SEED_BYTES ? EVP_PKEY_CTX_new(context, NULL) : NULL;
    return *out != NULL && mlkem_keypair((*out)->pk, (*out)->sk, coins) == 0;
}

int EVP_PKEY_keygen(const key *context, key **out) {
    static const uint8_t coins[SEED_BYTES];
    size_t length = sizeof coins;
    return EVP_PKEY_keygen_deterministic(context, out, coins, &length);
}

static int give(uint8_t *out, size_t *length, const uint8_t *bytes, size_t size) {
    if (out != NULL) {
        memcpy(out, bytes, size);
    }
    *length = size;
    return 1;
}

int EVP_PKEY_get_raw_public_key(const key *made, uint8_t *out, size_t *length) {
    return give(out, length, made->pk, PK_BYTES);
}

int EVP_PKEY_get_raw_private_key(const key *made, uint8_t *out, size_t *length) {
    return give(out, length, made->sk, SK_BYTES);
}

key *EVP_PKEY_kem_new_raw_public_key(int nid, const uint8_t *pk, size_t length) {
    key *made = nid == NID_MLKEM && length == PK_BYTES ? calloc(1, sizeof *made) : NULL;
    if (made != NULL) {
        memcpy(made->pk, pk, length);
    }
    return made;
}

key *EVP_PKEY_kem_new_raw_secret_key(int nid, const uint8_t *sk, size_t length) {
    key *made = nid == NID_MLKEM && length == SK_BYTES ? calloc(1, sizeof *made) : NULL;
    if (made != NULL) {
        memcpy(made->sk, sk, length);
    }
    return made;
}

int EVP_PKEY_encapsulate_deterministic(const key *context, uint8_t *ct, size_t *ct_length,
                                       uint8_t *ss, size_t *ss_length, const uint8_t *coins,
                                       size_t *coins_length) {
    *ct_length = CT_BYTES;
    *ss_length = *coins_length = SS_BYTES;
    return ct == NULL || mlkem_enc(ct, ss, context->pk, coins) == 0;
}

int EVP_PKEY_encapsulate(void) {
    return 0; /* kembench must not use the library's own generator */
}

int EVP_PKEY_decapsulate(const key *context, uint8_t *ss, size_t *ss_length, const uint8_t *ct,
                         size_t ct_length) {
    *ss_length = SS_BYTES;
    return ct_length == CT_BYTES && mlkem_dec(ss, ct, context->sk) == 0;
}
