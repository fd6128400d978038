/* A provider module with ML-KEM-768, for the system's OpenSSL 3. It draws from RAND_bytes. */
#include <openssl/core_dispatch.h>
#include <openssl/params.h>
#include <openssl/rand.h>
#include <stdlib.h>
#include <string.h>

#include "mlkem.h"

typedef struct {
    uint8_t pk[PK_BYTES];
    uint8_t sk[SK_BYTES];
} key;

/* It serves as the context of key generation and of the KEM too. */
static void *new_key(void) {
    return calloc(1, sizeof(key));
}

static int always(void) {
    return 1;
}

static void *generate(void) {
    uint8_t coins[SEED_BYTES];
    key *made = RAND_bytes(coins, sizeof coins) == 1 ? new_key() : NULL;
    if (made != NULL) {
        mlkem_keypair(made->pk, made->sk, coins);
    }
    return made;
}

static int get_params(const key *made, OSSL_PARAM *params) {
    OSSL_PARAM *pk = OSSL_PARAM_locate(params, "encoded-pub-key");
    OSSL_PARAM *sk = OSSL_PARAM_locate(params, "priv");
    return (pk == NULL || OSSL_PARAM_set_octet_string(pk, made->pk, PK_BYTES)) &&
           (sk == NULL || OSSL_PARAM_set_octet_string(sk, made->sk, SK_BYTES));
}

static const OSSL_PARAM *no_params(void) {
    static const OSSL_PARAM none[] = {OSSL_PARAM_END};
    return none;
}

static int take(uint8_t *bytes, size_t length, const OSSL_PARAM *param) {
    void *room = bytes;
    return param == NULL || OSSL_PARAM_get_octet_string(param, &room, length, NULL);
}

static int import(key *made, int selection, const OSSL_PARAM *params) {
    (void)selection;
    return take(made->pk, PK_BYTES, OSSL_PARAM_locate_const(params, "pub")) &&
           take(made->sk, SK_BYTES, OSSL_PARAM_locate_const(params, "priv"));
}

static int begin(key *context, const key *made) {
    *context = *made;
    return 1;
}

static int encapsulate(const key *context, uint8_t *ct, size_t *ct_length, uint8_t *ss,
                       size_t *ss_length) {
    uint8_t coins[SS_BYTES];
    *ct_length = CT_BYTES;
    *ss_length = SS_BYTES;
    return ct == NULL ||
           (RAND_bytes(coins, sizeof coins) == 1 && mlkem_enc(ct, ss, context->pk, coins) == 0);
}

static int decapsulate(const key *context, uint8_t *ss, size_t *ss_length, const uint8_t *ct) {
    *ss_length = SS_BYTES;
    return mlkem_dec(ss, ct, context->sk) == 0;
}

#define FUNCTION(id, function) {OSSL_FUNC_##id, (void (*)(void))(function)}

static const OSSL_DISPATCH KEYS[] = {FUNCTION(KEYMGMT_NEW, new_key),
                                     FUNCTION(KEYMGMT_FREE, free),
                                     FUNCTION(KEYMGMT_HAS, always),
                                     FUNCTION(KEYMGMT_GEN_INIT, new_key),
                                     FUNCTION(KEYMGMT_GEN, generate),
                                     FUNCTION(KEYMGMT_GEN_CLEANUP, free),
                                     FUNCTION(KEYMGMT_GET_PARAMS, get_params),
                                     FUNCTION(KEYMGMT_GETTABLE_PARAMS, no_params),
                                     FUNCTION(KEYMGMT_IMPORT, import),
                                     FUNCTION(KEYMGMT_IMPORT_TYPES, no_params),
                                     {0, NULL}};
static const OSSL_DISPATCH KEM[] = {FUNCTION(KEM_NEWCTX, new_key),
                                    FUNCTION(KEM_FREECTX, free),
                                    FUNCTION(KEM_ENCAPSULATE_INIT, begin),
                                    FUNCTION(KEM_ENCAPSULATE, encapsulate),
                                    FUNCTION(KEM_DECAPSULATE_INIT, begin),
                                    FUNCTION(KEM_DECAPSULATE, decapsulate),
                                    {0, NULL}};

static const OSSL_ALGORITHM *query(const void *provider, int operation, int *no_cache) {
    static const OSSL_ALGORITHM keys[] = {{"ML-KEM-768", "provider=standin", KEYS, ""}, {0}};
    static const OSSL_ALGORITHM kems[] = {{"ML-KEM-768", "provider=standin", KEM, ""}, {0}};
    (void)provider;
    *no_cache = 0;
    if (operation == OSSL_OP_KEYMGMT) {
        return keys;
    }
    return operation == OSSL_OP_KEM ? kems : NULL;
}

int OSSL_provider_init(const OSSL_CORE_HANDLE *handle, const OSSL_DISPATCH *in,
                       const OSSL_DISPATCH **out, void **provctx) {
    static const OSSL_DISPATCH functions[] = {FUNCTION(PROVIDER_QUERY_OPERATION, query), {0, NULL}};
    (void)handle;
    (void)in;
    *out = functions;
    *provctx = NULL;
    return 1;
}
