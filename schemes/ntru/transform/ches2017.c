/* The paper's KEM, with the bytes of its authors' software. Decapsulation encrypts again, and
 * rejects explicitly: it returns 1, with a secret of zeros. */
#include "common/ct.h"
#include "common/keccak.h"
#include "common/kem.h"
#include "invert.h"
#include "pke.h"

#ifndef PARAM_SPACES_HRSS
#error "the transform 'ches2017' needs the spaces 'hrss'"
#endif

enum {
    SK_PK = SK_REST,
    CT_BYTES = Q_BYTES + TRIT_BYTES,
    PLUS_PARITY = 1, /* the printed Algorithm 4 has the even indices */
    DOMAIN_BYTES = 8,
};

_Static_assert(SK_PK + Q_BYTES == CRYPTO_SECRETKEYBYTES, "sizes.sk must hold f, fp and pk");
_Static_assert(CT_BYTES == CRYPTO_CIPHERTEXTBYTES, "sizes.ct must hold e1 and e2");

typedef enum { FOR_M_OR_R, FOR_F, FOR_G } domain;

typedef struct {
    uint8_t bytes[CBD_BYTES + SAMPLE_SLACK];
} stream;

/* The input of Algorithm 5. */
static keccak_job job_stream(stream *out, const uint8_t seed[SEED_BYTES], domain d) {
    static const uint8_t SEPARATORS[][DOMAIN_BYTES] = {{FOR_M_OR_R}, {FOR_F}, {FOR_G}};
    memset(out->bytes + CBD_BYTES, 0, SAMPLE_SLACK);
    return (keccak_job){.function = SHAKE128,
                        .in = {{seed, SEED_BYTES}, {SEPARATORS[d], DOMAIN_BYTES}},
                        .out = out->bytes,
                        .out_length = CBD_BYTES};
}

/* Algorithm 1. */
int crypto_kem_keypair(unsigned char *pk, unsigned char *sk) {
    keccak_batch batch;
    struct {
        workspace w;
        poly f, g, inverse;
        stream for_f, for_g;
        uint8_t seed[SEED_BYTES];
    } s;

    randombytes(s.seed, SEED_BYTES);
    keccak_begin(&batch);
    keccak_add(&batch, job_stream(&s.for_f, s.seed, FOR_F));
    keccak_add(&batch, job_stream(&s.for_g, s.seed, FOR_G));
    keccak_run(&batch);
    poly_sample_cbd(&s.f, s.for_f.bytes);
    poly_sample_cbd(&s.g, s.for_g.bytes);
    space_condition(&s.f, PLUS_PARITY);
    space_condition(&s.g, PLUS_PARITY);

    poly_pack_3(sk + SK_F, &s.f);
    poly_invert_mod3(&s.inverse, &s.f);
    poly_pack_3(sk + SK_FP, &s.inverse);

    poly *h = &s.f;
    poly_invert_mod_q(&s.inverse, &s.f, &s.w);
    space_numerator(h, &s.g);
    poly_mul(h, h, &s.inverse, &s.w);
    poly_pack_q(pk, h);
    memcpy(sk + SK_PK, pk, Q_BYTES);
    ct_wipe(&s, sizeof s);
    return 0;
}

typedef struct {
    pke_scratch scratch;
    poly m, r, e1;
    stream noise;
    uint8_t packed[TRIT_BYTES];
    struct {
        uint8_t coins[SEED_BYTES], key[SEED_BYTES], e2[TRIT_BYTES];
    } digest;
} derivation;

static void sample(poly *r, const uint8_t seed[SEED_BYTES], stream *noise) {
    keccak_run_one(job_stream(noise, seed, FOR_M_OR_R));
    poly_sample_cbd(r, noise->bytes);
}

/* The ciphertext and the key that d->m determines. */
static void derive(uint8_t ct[CT_BYTES], const uint8_t pk[Q_BYTES], derivation *d) {
    poly_pack_3(d->packed, &d->m);
    keccak_run_one((keccak_job){.function = SHAKE128,
                                .in = {{d->packed, TRIT_BYTES}},
                                .out = &d->digest,
                                .out_length = sizeof d->digest});
    sample(&d->r, d->digest.coins, &d->noise);
    poly_unpack_q(&d->e1, pk);
    pke_encrypt(&d->e1, &d->e1, &d->r, &d->m, &d->scratch);
    poly_pack_q(ct, &d->e1);
    memcpy(ct + Q_BYTES, d->digest.e2, TRIT_BYTES);
}

/* Algorithm 6. */
int crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk) {
    struct {
        derivation d;
        uint8_t seed[SEED_BYTES];
    } s;

    randombytes(s.seed, SEED_BYTES);
    sample(&s.d.m, s.seed, &s.d.noise);
    derive(ct, pk, &s.d);
    memcpy(ss, s.d.digest.key, SEED_BYTES);
    ct_wipe(&s, sizeof s);
    return 0;
}

/* Algorithm 7. */
int crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk) {
    struct {
        derivation d;
        uint8_t expected[CT_BYTES];
    } s;

    poly_unpack_q(&s.d.e1, ct);
    pke_decrypt(&s.d.m, &s.d.e1, sk, &s.d.scratch);
    derive(s.expected, sk + SK_PK, &s.d);
    const uint8_t invalid = ct_differ(ct, s.expected, CT_BYTES);
    for (int i = 0; i < SEED_BYTES; i++) {
        ss[i] = s.d.digest.key[i] & (uint8_t)~invalid;
    }
    ct_wipe(&s, sizeof s);
    return invalid & 1;
}
