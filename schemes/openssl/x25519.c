/* X25519 (RFC 7748) as a KEM: the ciphertext is an ephemeral public key, and the secret is not
 * hashed. sk is the scalar and then pk, without which libcrypto would compute pk on every call. */
#include <string.h>

#include "common/ct.h"
#include "common/kem.h"
#include "keys.h"

enum { BYTES = 32 };

static EVP_PKEY *new_key(unsigned char *scalar, unsigned char *pk) {
    randombytes(scalar, BYTES);
    OSSL_PARAM params[] = {bytes_param(OSSL_PKEY_PARAM_PRIV_KEY, scalar, BYTES), OSSL_PARAM_END};
    EVP_PKEY *key = key_from("X25519", EVP_PKEY_KEYPAIR, params);
    if (!get_bytes(key, OSSL_PKEY_PARAM_PUB_KEY, pk, BYTES)) {
        EVP_PKEY_free(key);
        return NULL;
    }
    return key;
}

/* Takes over the key. */
static int derive(unsigned char *ss, EVP_PKEY *key, const unsigned char *theirs) {
    OSSL_PARAM params[] = {bytes_param(OSSL_PKEY_PARAM_PUB_KEY, theirs, BYTES), OSSL_PARAM_END};
    EVP_PKEY *peer = key_from("X25519", EVP_PKEY_PUBLIC_KEY, params);
    EVP_PKEY_CTX *context = context_of(key);
    size_t length = BYTES;
    const bool done = EVP_PKEY_derive_init(context) == 1 && peer != NULL &&
                      EVP_PKEY_derive_set_peer_ex(context, peer, 0) == 1 &&
                      EVP_PKEY_derive(context, ss, &length) == 1;
    EVP_PKEY_CTX_free(context);
    EVP_PKEY_free(peer);
    return done ? 0 : -1;
}

int crypto_kem_keypair(unsigned char *pk, unsigned char *sk) {
    EVP_PKEY *key = new_key(sk, pk);
    const int status = key == NULL ? -1 : 0;
    memcpy(sk + BYTES, pk, BYTES);
    EVP_PKEY_free(key);
    return status;
}

int crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk) {
    unsigned char scalar[BYTES];
    EVP_PKEY *key = new_key(scalar, ct);
    ct_wipe(scalar, BYTES);
    return derive(ss, key, pk);
}

int crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk) {
    OSSL_PARAM params[] = {bytes_param(OSSL_PKEY_PARAM_PRIV_KEY, sk, BYTES),
                           bytes_param(OSSL_PKEY_PARAM_PUB_KEY, sk + BYTES, BYTES), OSSL_PARAM_END};
    return derive(ss, key_from("X25519", EVP_PKEY_KEYPAIR, params), ct);
}
