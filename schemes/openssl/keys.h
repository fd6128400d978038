/* Between the plug-in face, which has keys as bytes, and libcrypto, which has them as objects. */
#ifndef KEMBENCH_OPENSSL_KEYS_H
#define KEMBENCH_OPENSSL_KEYS_H

#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <stdbool.h>

/* NULL on failure. Every libcrypto call that follows takes NULL, and fails in turn. */
static inline EVP_PKEY *key_from(const char *algorithm, int parts, OSSL_PARAM *params) {
    EVP_PKEY *key = NULL;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, algorithm, NULL);
    if (EVP_PKEY_fromdata_init(context) == 1) {
        EVP_PKEY_fromdata(context, &key, parts, params);
    }
    EVP_PKEY_CTX_free(context);
    return key;
}

/* A context for one operation, which takes over the key. */
static inline EVP_PKEY_CTX *context_of(EVP_PKEY *key) {
    EVP_PKEY_CTX *context = key == NULL ? NULL : EVP_PKEY_CTX_new_from_pkey(NULL, key, NULL);
    EVP_PKEY_free(key);
    return context;
}

static inline OSSL_PARAM bytes_param(const char *name, const void *bytes, size_t length) {
    return OSSL_PARAM_construct_octet_string(name, (void *)bytes, length);
}

static inline bool get_bytes(const EVP_PKEY *key, const char *name, void *out, size_t length) {
    size_t written = 0;
    return EVP_PKEY_get_octet_string_param(key, name, out, length, &written) == 1 &&
           written == length;
}

#endif
