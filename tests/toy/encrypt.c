/* The toy as an encryption scheme: the KEM's secret pads and authenticates up to 15 bytes. */
#undef randombytes

#include "common/encrypt.h"

#include "common/ct.h"
#include "common/keccak.h"
#include "common/kem.h"
#include "faults.h"

enum { KEM_BYTES = 64, LONGEST = 15, TAG = 16 };

static void tag(uint8_t out[TAG], const uint8_t *ss, const uint8_t *body, size_t length) {
    keccak_run_one((keccak_job){SHAKE256, 0, {{ss + TAG, TAG}, {body, length}}, out, TAG, NULL});
}

int crypto_encrypt_keypair(unsigned char *pk, unsigned char *sk) {
    return crypto_kem_keypair(pk, sk);
}

int crypto_encrypt(unsigned char *c, unsigned long long *clen, const unsigned char *m,
                   unsigned long long mlen, const unsigned char *pk) {
    uint8_t out[KEM_BYTES + TAG + LONGEST];
    uint8_t ss[2 * TAG];
    mlen = PLANTED(TAKES_LONG_MESSAGE) && mlen > LONGEST ? LONGEST : mlen;
    if (mlen > LONGEST) {
        return -1;
    }
    crypto_kem_enc(out, ss, pk);
    for (size_t i = 0; i < mlen; i++) {
        out[KEM_BYTES + TAG + i] = m[i] ^ ss[i];
    }
    tag(out + KEM_BYTES, ss, out + KEM_BYTES + TAG, mlen);
    *clen = KEM_BYTES + TAG + mlen;
    memcpy(c, out, *clen);
    return 0;
}

int crypto_encrypt_open(unsigned char *m, unsigned long long *mlen, const unsigned char *c,
                        unsigned long long clen, const unsigned char *sk) {
    uint8_t ss[2 * TAG];
    uint8_t expected[TAG];
    size_t length = clen - KEM_BYTES - TAG;
    length = PLANTED(IGNORES_TRAILING_BYTES) && length == LONGEST + 1 ? LONGEST : length;
    if (length > LONGEST || (PLANTED(LOSES_EMPTY_MESSAGE) && length == 0)) {
        return -1;
    }
    crypto_kem_dec(ss, c, sk);
    tag(expected, ss, c + KEM_BYTES + TAG, length);
    const uint8_t valid = (uint8_t)~ct_differ(expected, c + KEM_BYTES, TAG);
    for (size_t i = 0; i < length; i++) {
        m[i] = (c[KEM_BYTES + TAG + i] ^ ss[i]) & (PLANTED(RELEASES_PLAINTEXT) ? 0xFF : valid);
    }
    *mlen = length & valid;
    return (valid & 1) - 1;
}
