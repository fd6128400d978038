/* h = g / f with f = 2 f' + 1, and c = h r + e + Encode(m), under the Fujisaki-Okamoto transform
 * with implicit rejection. The secret key is f, the public key, and the rejection seed z. */
#include "common/kem.h"

#include "common/ct.h"
#include "common/keccak.h"
#include "poly.h"

enum { SK_PK = POLY_BYTES, SK_Z = 2 * POLY_BYTES };

_Static_assert(CRYPTO_PUBLICKEYBYTES == POLY_BYTES && CRYPTO_CIPHERTEXTBYTES == POLY_BYTES &&
                   CRYPTO_SECRETKEYBYTES == SK_Z + SEED_BYTES && CRYPTO_BYTES == SEED_BYTES,
               "the sizes in scheme.toml do not fit the parameters; analyze prints the right ones");

static void hash(uint8_t *out, size_t length, const uint8_t *seed, const uint8_t *packed) {
    keccak_run_one((keccak_job){.function = SHAKE256,
                                .in = {{seed, SEED_BYTES}, {packed, POLY_BYTES}},
                                .out = out,
                                .out_length = length});
}

int crypto_kem_keypair(unsigned char *pk, unsigned char *sk) {
    struct {
        uint8_t seed[SEED_BYTES];
        poly f, g, h;
    } s;
    for (bool invertible = false; !invertible;) {
        randombytes(s.seed, SEED_BYTES);
        poly_noise(&s.f, s.seed, 0);
        poly_add(&s.f, &s.f, &s.f);
        poly_add(&s.f, &s.f, &(poly){{1}});
        invertible = poly_invert(&s.h, &s.f);
        crypto_declassify(&invertible, sizeof invertible); /* a discarded f tells nothing */
    }
    poly_noise(&s.g, s.seed, 1);
    poly_mul(&s.h, &s.h, &s.g);
    poly_pack(pk, &s.h);
    poly_pack(sk, &s.f);
    memcpy(sk + SK_PK, pk, POLY_BYTES);
    randombytes(sk + SK_Z, SEED_BYTES);
    ct_wipe(&s, sizeof s);
    return 0;
}

static void encapsulate(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const uint8_t *m) {
    struct {
        uint8_t key_and_seed[2 * SEED_BYTES];
        poly c, term;
    } s;
    hash(s.key_and_seed, sizeof s.key_and_seed, m, pk);
    poly_unpack(&s.c, pk);
    poly_noise(&s.term, s.key_and_seed + SEED_BYTES, 0);
    poly_mul(&s.c, &s.c, &s.term);
    poly_noise(&s.term, s.key_and_seed + SEED_BYTES, 1);
    poly_add(&s.c, &s.c, &s.term);
    encode(&s.term, m);
    poly_add(&s.c, &s.c, &s.term);
    poly_pack(ct, &s.c);
    memcpy(ss, s.key_and_seed, SEED_BYTES);
    ct_wipe(&s, sizeof s);
}

int crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk) {
    uint8_t m[SEED_BYTES];
    randombytes(m, sizeof m);
    encapsulate(ct, ss, pk, m);
    ct_wipe(m, sizeof m);
    return 0;
}

int crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk) {
    struct {
        uint8_t m[SEED_BYTES], key[SEED_BYTES], rejection[SEED_BYTES], again[POLY_BYTES];
        poly c, f;
    } s;
    poly_unpack(&s.c, ct);
    poly_unpack(&s.f, sk);
    poly_mul(&s.c, &s.c, &s.f);
    decode(s.m, &s.c);
    encapsulate(s.again, s.key, sk + SK_PK, s.m);
    hash(s.rejection, SEED_BYTES, sk + SK_Z, ct);
    ct_move(s.key, s.rejection, SEED_BYTES, ct_differ(s.again, ct, POLY_BYTES));
    memcpy(ss, s.key, SEED_BYTES);
    ct_wipe(&s, sizeof s);
    return 0;
}
