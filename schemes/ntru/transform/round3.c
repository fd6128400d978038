/* Round 3's KEM. Decapsulation recovers r instead of encrypting again, and rejects implicitly. */
#include "common/ct.h"
#include "common/keccak.h"
#include "common/kem.h"
#include "invert.h"
#include "pke.h"

enum {
    SK_HQ = SK_REST,
    SK_Z = SK_HQ + Q_BYTES,
    COIN_BYTES = IID_BYTES + M_BYTES,
    PADDING_BITS = 8 * Q_BYTES - PACKED * LOG_Q,
    PLUS_PARITY = 0,
};

_Static_assert(SK_Z + SEED_BYTES == CRYPTO_SECRETKEYBYTES, "sizes.sk must hold f, fp, hq and z");
_Static_assert(Q_BYTES == CRYPTO_CIPHERTEXTBYTES, "sizes.ct must equal sizes.pk");

/* (f, g) or (r, m), from one request: NIST's generator depends on how requests are split. */
static void sample_pair(poly *first, poly *second) {
    uint8_t coins[COIN_BYTES + SAMPLE_SLACK];
    randombytes(coins, COIN_BYTES);
    memset(coins + COIN_BYTES, 0, SAMPLE_SLACK);
    poly_sample_iid(first, coins);
    space_sample_m(second, coins + IID_BYTES);
    ct_wipe(coins, sizeof coins);
}

/* h or c, which vanish at x = 1. */
static void unpack_sum_zero(poly *r, const uint8_t in[Q_BYTES]) {
    poly_unpack_q(r, in);
    r->c[N - 1] = (uint16_t)-poly_sum(r);
}

static keccak_job job_secret(uint8_t *ss, uint8_t packed[2 * TRIT_BYTES], const poly *r,
                             const poly *m) {
    poly_pack_3(packed, r);
    poly_pack_3(packed + TRIT_BYTES, m);
    return (keccak_job){.function = SHA3_256,
                        .in = {{packed, 2 * TRIT_BYTES}},
                        .out = ss,
                        .out_length = SEED_BYTES};
}

int crypto_kem_keypair(unsigned char *pk, unsigned char *sk) {
    struct {
        workspace w;
        poly f, numerator, inverse, t;
    } s;

    sample_pair(&s.f, &s.t);
    space_condition(&s.f, PLUS_PARITY);
    space_condition(&s.t, PLUS_PARITY);
    space_numerator(&s.numerator, &s.t);
    poly_pack_3(sk + SK_F, &s.f);
    poly_invert_mod3(&s.t, &s.f);
    poly_mod3_phi(&s.t);
    poly_pack_3(sk + SK_FP, &s.t);

    /* With G the numerator, one inversion gives both h = G^2 / (G f) and 1/h = f^2 / (G f). */
    poly_mul_hinted(&s.t, &s.f, &s.numerator, (hints){.bound = NUMERATOR_BOUND}, &s.w);
    poly_mul_hinted(&s.f, &s.f, &s.f, (hints){.bound = 1, .same_a = true}, &s.w);
    poly_invert_mod_q(&s.inverse, &s.t, &s.w);
    poly_mul(&s.t, &s.numerator, &s.numerator, &s.w);
    poly_mul(&s.t, &s.inverse, &s.t, &s.w);
    poly_pack_q(pk, &s.t);
    poly_mul_hinted(&s.t, &s.inverse, &s.f, (hints){.same_a = true}, &s.w);
    poly_mod_phi(&s.t);
    poly_pack_q(sk + SK_HQ, &s.t);

    randombytes(sk + SK_Z, SEED_BYTES);
    ct_wipe(&s, sizeof s);
    return 0;
}

int crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk) {
    poly c;
    struct {
        pke_scratch scratch;
        poly r, m;
        uint8_t packed[2 * TRIT_BYTES];
    } s;

    sample_pair(&s.r, &s.m);
    unpack_sum_zero(&c, pk);
    pke_encrypt(&c, &c, &s.r, &s.m, &s.scratch);
    poly_pack_q(ct, &c);
    keccak_run_one(job_secret(ss, s.packed, &s.r, &s.m));
    ct_wipe(&s, sizeof s);
    return 0;
}

int crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk) {
    keccak_batch batch;
    struct {
        pke_scratch scratch;
        poly r, m;
        uint8_t packed[2 * TRIT_BYTES];
        uint8_t key[SEED_BYTES];
        uint8_t rejection[SEED_BYTES];
    } s;
    poly *spare = &s.scratch.spare;

    /* r = (c - Lift(m)) / h */
    unpack_sum_zero(&s.r, ct);
    pke_decrypt(&s.m, &s.r, sk, &s.scratch);
    space_lift(spare, &s.m);
    poly_subtract(&s.r, &s.r, spare);
    poly_unpack_q(spare, sk + SK_HQ);
    poly_mul(&s.r, &s.r, spare, &s.scratch.products);
    poly_mod_phi(&s.r);

    const uint32_t padding = (uint32_t)ct[Q_BYTES - 1] >> (8 - PADDING_BITS);
    const uint32_t flaws = padding | poly_count_large(&s.r) | space_check_m(&s.m);
    const uint8_t invalid = (uint8_t)ct_barrier((0 - ct_barrier(flaws)) >> 16);
    poly_mod3(&s.r);

    keccak_begin(&batch);
    keccak_add(&batch, (keccak_job){.function = SHA3_256,
                                    .in = {{sk + SK_Z, SEED_BYTES}, {ct, Q_BYTES}},
                                    .out = s.rejection,
                                    .out_length = SEED_BYTES});
    keccak_add(&batch, job_secret(s.key, s.packed, &s.r, &s.m));
    keccak_run(&batch);
    ct_move(s.key, s.rejection, SEED_BYTES, invalid);
    memcpy(ss, s.key, SEED_BYTES);
    ct_wipe(&s, sizeof s);
    return 0;
}
