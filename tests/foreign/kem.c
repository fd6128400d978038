/* The toy of tests/toy/model.py, with a copy of pk after the secret key. It has no security. */
#include <string.h>

#include "glue.h"

enum { BYTES = 32, TWICE = 2 * BYTES };

static void hash(unsigned char *out, size_t length, const unsigned char *key,
                 const unsigned char *in, size_t in_length) {
    unsigned char joined[BYTES + TWICE];
    memcpy(joined, key, BYTES);
    memcpy(joined + BYTES, in, in_length);
    XOF(out, length, joined, BYTES + in_length);
}

/* Branches on a public key, as the sampling of a matrix does. */
static __attribute__((noinline)) void expand(const unsigned char *pk) {
    for (int i = 0; i < (pk[0] & 3); i++) {
        __asm__ volatile("");
    }
}

static void encrypt(unsigned char *ct, unsigned char *ss, const unsigned char *m,
                    const unsigned char *pk) {
    unsigned char hashed[TWICE];
    expand(pk);
    hash(hashed, TWICE, m, pk, BYTES);
    for (int i = 0; i < BYTES; i++) {
        ct[i] = m[i] ^ pk[i];
    }
    memcpy(ct + BYTES, hashed, BYTES);
    memcpy(ss, hashed + BYTES, BYTES);
}

int KEYPAIR(unsigned char *pk, unsigned char *sk) {
    RANDOM(sk, BYTES);
    hash(pk, BYTES, sk, sk, 0);
    expand(pk);
    memcpy(sk + BYTES, pk, BYTES);
    return 0;
}

int ENC(unsigned char *ct, unsigned char *ss, const unsigned char *pk) {
    unsigned char m[BYTES];
    RANDOM(m, BYTES);
    encrypt(ct, ss, m, pk);
    return 0;
}

int DEC(unsigned char *ss, const unsigned char *ct, const unsigned char *sk) {
    unsigned char m[BYTES];
    unsigned char again[TWICE];
    unsigned char key[BYTES];
    unsigned char rejection[BYTES];
    unsigned difference = 0;
    hash(m, BYTES, sk, sk, 0);
    for (int i = 0; i < BYTES; i++) {
        m[i] ^= ct[i];
    }
    encrypt(again, key, m, sk + BYTES);
    hash(rejection, BYTES, sk, ct, TWICE);
    for (int i = 0; i < TWICE; i++) {
        difference |= (unsigned)(again[i] ^ ct[i]);
    }
    __asm__("" : "+r"(difference));
    for (int i = 0; i < BYTES; i++) {
        ss[i] = (unsigned char)(key[i] ^ ((key[i] ^ rejection[i]) & ((0 - difference) >> 8)));
    }
    return 0;
}
