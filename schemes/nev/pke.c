#include "pke.h"

#include <string.h>

#include "common/ct.h"
#include "common/kem.h"
#include "common/spills.h"
#include "poly.h"

enum {
    F_BYTES = ETA_F * BINOMIAL_BYTES,
    G_BYTES = ETA_G * BINOMIAL_BYTES,
    R_BYTES = ETA_R * BINOMIAL_BYTES,
};

/* The deepest frames: poly_multiply spills up to 5d vectors, and poly_invert has its norms too. */
enum {
    SPILL_BYTES = 5 * D * VECTOR_ALIGNMENT,
    INVERT_BYTES = SPILL_BYTES + sizeof(poly) + 4 * SLOTS,
};

DEFINE_WIPE_STACK(wipe_product_frame, SPILL_BYTES)
DEFINE_WIPE_STACK(wipe_inversion_frame, INVERT_BYTES)

/* Wipes the frames of the kernels that have returned, where one spilled vector holds 32
 * coefficients. */
static ALWAYS_INLINE void wipe_spills(size_t length) {
    if (VECTOR_ALIGNMENT < 64) {
        return;
    }
    if (length <= SPILL_BYTES) {
        wipe_product_frame(length);
    } else {
        wipe_inversion_frame(length);
    }
}

/* B_eta, as the sum of eta polynomials from B_1. */
static ALWAYS_INLINE void sample_binomial(poly *a, const uint8_t *bytes, int eta) {
    poly_sample_binomial(a, bytes);
    for (int i = 1; i < eta; i++) {
        poly term;
        poly_sample_binomial(&term, bytes + i * BINOMIAL_BYTES);
        poly_add(a, &term);
        ct_wipe(&term, sizeof term);
    }
}

/* The two schemes differ in the form of f, and in what encryption adds to h r. */
#if defined(PARAM_PLAINTEXT_PT2POLY)

enum { NOISE_BYTES = ETA_E ? ETA_E * BINOMIAL_BYTES : TERNARY_BYTES };

/* f = v f' + 1. */
static void sample_f(poly *f, poly *scratch, const uint8_t bytes[F_BYTES]) {
    sample_binomial(scratch, bytes, ETA_F);
    poly_times_v(f, scratch);
    f->c[0]++;
}

/* e + Pt2poly(m) / v. */
static void embed(poly *a, const uint8_t bytes[NOISE_BYTES], const uint8_t m[SEED_BYTES]) {
    if (ETA_E) {
        sample_binomial(a, bytes, ETA_E);
    } else {
        poly_sample_ternary(a, bytes);
    }
    poly_add_message(a, m);
}

#elif defined(PARAM_PLAINTEXT_PT2NOISE)

enum { TERMS = ETA_E ? ETA_E : 1, NOISE_BYTES = TERMS * BINOMIAL_BYTES - SEED_BYTES };

/* f = f' + 1/v, where 1/v is 1/2 at each carrier of bit 0. */
static void sample_f(poly *f, poly *scratch, const uint8_t bytes[F_BYTES]) {
    (void)scratch;
    sample_binomial(f, bytes, ETA_F);
    for (int i = 0; i < K; i++) {
        f->c[CARRIER(0, i)] += HALF;
    }
}

/* Pt2noise: the blocks of all terms add up to m. Those of each term after the first are random,
 * and the last 32 of its bytes are their sum. */
static void embed(poly *a, const uint8_t bytes[NOISE_BYTES], const uint8_t m[SEED_BYTES]) {
    if (TERMS == 1) {
        poly_pt2noise(a, bytes, m);
        return;
    }
    struct {
        poly term;
        uint8_t rest[SEED_BYTES];
    } secret;
    memset(a, 0, sizeof *a);
    memcpy(secret.rest, m, SEED_BYTES);
    for (int i = 1; i < TERMS; i++) {
        const uint8_t *shares = bytes + i * BINOMIAL_BYTES - SEED_BYTES;
        poly_pt2noise(&secret.term, shares, shares + SHARE_BYTES);
        poly_add(a, &secret.term);
        for (int j = 0; j < SEED_BYTES; j++) {
            secret.rest[j] ^= shares[SHARE_BYTES + j];
        }
    }
    poly_pt2noise(&secret.term, bytes, secret.rest);
    poly_add(a, &secret.term);
    ct_wipe(&secret, sizeof secret);
}

#else
#error "plaintext must be pt2poly or pt2noise"
#endif

void pke_keypair(uint8_t pk[POLY_BYTES], uint8_t sk[POLY_BYTES], const uint8_t sigma[SEED_BYTES]) {
    keccak_batch batch;
    struct {
        poly f;
        poly sample;
        uint8_t f_bytes[F_BYTES];
        uint8_t g_bytes[G_BYTES];
    } secret;
    const prg_stream streams[2] = {{secret.f_bytes, F_BYTES}, {secret.g_bytes, G_BYTES}};

    keccak_begin(&batch);
    bool invertible = false;
    for (uint8_t nonce = 0; !invertible; nonce++) {
        prg_expand(&batch, 0, sigma, nonce, streams);
        sample_f(&secret.f, &secret.sample, secret.f_bytes);
        poly_ntt(&secret.f);
        poly_encode(sk, &secret.f);
        invertible = poly_invert(&secret.f);
        /* A refused f is dropped, and says nothing about the next. */
        crypto_declassify(&invertible, sizeof invertible);
    }
    sample_binomial(&secret.sample, secret.g_bytes, ETA_G);
    poly_ntt(&secret.sample);
    poly_multiply(&secret.f, &secret.sample);
    poly_encode(pk, &secret.f);
    wipe_spills(INVERT_BYTES);
    ct_wipe(&secret, sizeof secret);
}

void pke_encrypt(uint8_t ct[POLY_BYTES], const uint8_t pk[POLY_BYTES], const uint8_t m[SEED_BYTES],
                 const uint8_t rho[SEED_BYTES], keccak_batch *batch, keccak_jobs rho_after) {
    struct {
        poly c;
        poly sample;
        uint8_t r_bytes[R_BYTES];
        uint8_t noise_bytes[NOISE_BYTES];
    } secret;
    const prg_stream streams[2] = {{secret.r_bytes, R_BYTES}, {secret.noise_bytes, NOISE_BYTES}};

    poly_decode(&secret.c, pk);
    prg_expand(batch, rho_after, rho, 0, streams);
    sample_binomial(&secret.sample, secret.r_bytes, ETA_R);
    poly_ntt(&secret.sample);
    poly_multiply(&secret.c, &secret.sample);
    embed(&secret.sample, secret.noise_bytes, m);
    poly_ntt(&secret.sample);
    poly_add(&secret.c, &secret.sample);
    poly_encode(ct, &secret.c);
    wipe_spills(SPILL_BYTES);
    ct_wipe(&secret, sizeof secret);
}

void pke_decrypt(uint8_t m[SEED_BYTES], const uint8_t sk[POLY_BYTES],
                 const uint8_t ct[POLY_BYTES]) {
    poly c;
    poly w;
    poly_decode(&w, sk);
    poly_decode(&c, ct);
    poly_multiply(&w, &c);
    poly_inverse_ntt(&w);
    poly_to_message(m, &w);
    wipe_spills(SPILL_BYTES);
    ct_wipe(&w, sizeof w);
}
