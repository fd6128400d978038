#include "pke.h"

#include "common/ct.h"
#include "common/keccak_sponge.h"
#include "common/kem.h"
#include "decoder.h"
#include "matrix.h"
#include "matrix/pace.h"
#include "public_key.h"

#define MAX(a, b) ((int)(a) > (int)(b) ? (int)(a) : (int)(b))

enum { MAX_ETA = MAX(ETA1, MAX(ETA_E, ETA2)), CT_V = K * U_BYTES };

_Static_assert(PKE_SPARE_JOBS + K * K + 2 * K + 1 <= KECCAK_MAX_JOBS, "too many jobs for a batch");

/* The outputs of PRF(seed, nonce) for the nonces 0 to 2k. */
typedef struct {
    uint8_t bytes[2 * K + 1][NOISE_BYTES(MAX_ETA)];
    uint8_t nonces[2 * K + 1];
} noise;

/* The first k nonces are for a secret vector, and the next `errors` have the width `eta`. */
static void noise_schedule(keccak_batch *batch, noise *streams, const uint8_t seed[SEED_BYTES],
                           keccak_jobs after, int errors, int eta) {
    for (int i = 0; i < K + errors; i++) {
        streams->nonces[i] = (uint8_t)i;
        keccak_add(batch, (keccak_job){.function = SHAKE256,
                                       .after = after,
                                       .in = {{seed, SEED_BYTES}, {&streams->nonces[i], 1}},
                                       .out = streams->bytes[i],
                                       .out_length = (size_t)NOISE_BYTES(i < K ? ETA1 : eta)});
    }
}

/* The rows of the matrix that fill the ways, and those that leave one for the hash of pk. */
enum { FIRST_ROWS = KECCAK_WAYS / K, LATER_ROWS = (KECCAK_WAYS - 1) / K };

/* The jobs of matrix_schedule for the rows from `first` to before `end`, if it added its own first.
 */
static keccak_jobs jobs_of_rows(int first, int end) {
    return ((keccak_jobs)1 << (K * (end < K ? end : K))) - ((keccak_jobs)1 << (K * first));
}

/* `hash` may be null. */
static ALWAYS_INLINE void keypair(uint8_t pk[PK_BYTES], uint8_t sk[PKE_SK_BYTES],
                                  const uint8_t seeds[2 * SEED_BYTES], keccak_guest *hash) {
    keccak_batch batch;
    matrix a;
    struct {
        noise noise;
        poly_factor s[K];
        poly t;
        poly sample;
    } secret;

    uint8_t *rho = memcpy(pk + PK_RHO, seeds, SEED_BYTES);
    crypto_declassify(rho, SEED_BYTES); /* it is part of the public key */
    keccak_begin(&batch);
    matrix_schedule(&batch, &a, rho, false);
    noise_schedule(&batch, &secret.noise, seeds + SEED_BYTES, 0, K, ETA_E);
    int rows = K; /* that have been sampled */
    if (hash != NULL) {
        rows = FIRST_ROWS;
        keccak_run_beside(&batch, keccak_all_jobs(&batch) ^ jobs_of_rows(rows, K), NULL, NULL);
    } else {
        keccak_run(&batch);
    }

    for (size_t i = 0; i < K; i++) {
        poly_sample_noise(&secret.sample, secret.noise.bytes[i], ETA1);
        poly_ntt(&secret.sample);
        poly_encode(sk + i * POLY_BYTES, &secret.sample);
        poly_prepare(&secret.s[i], &secret.sample);
    }
    for (int i = 0; i < K; i++) {
        if (hash != NULL && i == rows) {
            rows += LATER_ROWS;
            keccak_run_beside(&batch, jobs_of_rows(i, rows), hash, pk + (size_t)i * (PK_RHO / K));
        }
        poly_sample_noise(&secret.sample, secret.noise.bytes[K + i], ETA_E);
        poly_dot(&secret.t, a.a[i], secret.s);
        public_key_write(pk, i, &secret.t, &secret.sample);
    }
    ct_wipe(&secret, sizeof secret);
}

void pke_keypair(uint8_t pk[PK_BYTES], uint8_t sk[PKE_SK_BYTES],
                 const uint8_t seeds[2 * SEED_BYTES]) {
    keypair(pk, sk, seeds, NULL);
}

#if PKE_HASHES_BESIDE
void pke_keypair_and_hash(uint8_t pk[PK_BYTES], uint8_t sk[PKE_SK_BYTES],
                          const uint8_t seeds[2 * SEED_BYTES], keccak_job hash) {
    keccak_guest guest;
    keccak_start(&guest.sponge, guest.state.words, 1, &hash);
    keypair(pk, sk, seeds, &guest);
    keccak_finish(&guest.sponge, &guest.state);
}
#endif

void pke_encrypt(uint8_t ct[CT_BYTES], const uint8_t pk[PK_BYTES], const uint8_t m[MESSAGE_BYTES],
                 const uint8_t coins[SEED_BYTES], keccak_batch *batch, keccak_jobs coins_after) {
    matrix at;
    struct {
        noise noise;
        poly_factor y[K];
        poly sum;
        poly sample;
    } secret;

    const unsigned first_entry = batch->count;
    matrix_schedule(batch, &at, pk + PK_RHO, true);
    matrix_pace(batch, first_entry, coins_after);
    noise_schedule(batch, &secret.noise, coins, coins_after, K + 1, ETA2);
    keccak_run(batch);

    for (size_t i = 0; i < K; i++) {
        poly_sample_noise(&secret.sample, secret.noise.bytes[i], ETA1);
        poly_ntt(&secret.sample);
        poly_prepare(&secret.y[i], &secret.sample);
    }
    for (size_t i = 0; i < K; i++) {
        poly_dot(&secret.sum, at.a[i], secret.y);
        poly_inverse_ntt(&secret.sum);
        poly_sample_noise(&secret.sample, secret.noise.bytes[K + i], ETA2);
        poly_add(&secret.sum, &secret.sample);
        poly_compress_u(ct + i * U_BYTES, &secret.sum);
    }

    poly *t = at.a[0]; /* the matrix is spent */
    for (int i = 0; i < K; i++) {
        public_key_read(&t[i], pk, i);
    }
    poly_dot(&secret.sum, t, secret.y);
    poly_inverse_ntt(&secret.sum);
    poly_sample_noise(&secret.sample, secret.noise.bytes[K + K], ETA2);
    poly_add(&secret.sum, &secret.sample);
#ifdef FUSED_MESSAGE
    poly_compress_with_message(ct + CT_V, &secret.sum, m);
#else
    poly_from_message(&secret.sample, m);
    if (PARAM_SUBTRACT_MESSAGE) {
        poly_subtract(&secret.sum, &secret.sample);
    } else {
        poly_add(&secret.sum, &secret.sample);
    }
    poly_compress_v(ct + CT_V, &secret.sum); /* below 7q/4 + eta2 */
#endif
    ct_wipe(&secret, sizeof secret);
}

void pke_decrypt(uint8_t m[MESSAGE_BYTES], const uint8_t sk[PKE_SK_BYTES],
                 const uint8_t ct[CT_BYTES]) {
    poly_factor u[K];
    struct {
        poly s[K];
        poly w;
    } secret;

    for (size_t i = 0; i < K; i++) {
        poly_decompress_u(&secret.w, ct + i * U_BYTES);
        poly_ntt(&secret.w);
        poly_prepare(&u[i], &secret.w);
        poly_decode(&secret.s[i], sk + i * POLY_BYTES);
    }
    poly_dot(&secret.w, secret.s, u);
    poly_inverse_ntt(&secret.w);
    decode_message(m, ct + CT_V, &secret.w);
    ct_wipe(&secret, sizeof secret);
}
