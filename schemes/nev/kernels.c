/* The routines offered to `bench` and `kat`, with the ranges that poly.h promises. */
#include "common/kernels.h"

#include "common/keccak_kernels.h"
#include "pke.h"
#include "poly.h"

#define BYTES(count) {(count), 0, 255}
#define ANY(count) {(count), INT16_MIN, INT16_MAX}
#define UP_TO(count, limit) {(count), -(limit), (limit)}
#define FIELDS(count) {(count), 0, FIELD_BOUND}

/* Kernels on polynomials alone. The result replaces a. */

typedef struct {
    poly a;
    poly b;
    bool invertible;
} polys;

static void load_poly(void *state, const int32_t *operands) {
    kernel_load_int16(((poly *)state)->c, operands, N);
}

static void load_polys(void *state, const int32_t *operands) {
    load_poly(state, operands);
    load_poly(&((polys *)state)->b, operands + N);
}

static void store_poly(int32_t *output, const void *state) {
    kernel_store_int16(output, ((const poly *)state)->c, N);
}

static void run_ntt(void *state) {
    poly_ntt(state);
}

static void run_inverse_ntt(void *state) {
    poly_inverse_ntt(state);
}

static void run_base_mul(void *state) {
    polys *s = state;
    poly_multiply(&s->a, &s->b);
}

static void run_poly_mul(void *state) {
    polys *s = state;
    poly_ntt(&s->a);
    poly_ntt(&s->b);
    poly_reduce(&s->a);
    poly_multiply(&s->a, &s->b);
    poly_inverse_ntt(&s->a);
}

static void run_invert(void *state) {
    polys *s = state;
    s->invertible = poly_invert(&s->a);
}

/* The inverse and then 1, or only zeros. */
static void store_invert(int32_t *output, const void *state) {
    const polys *s = state;
    for (int i = 0; i < N; i++) {
        output[i] = s->invertible ? s->a.c[i] : 0;
    }
    output[N] = s->invertible;
}

/* Kernels between one polynomial and bytes. */

typedef struct {
    poly a;
    uint8_t bytes[POLY_BYTES];
} conversion;

#define FROM_BYTES(id, count, ...)                                                                 \
    static void load_##id(void *state, const int32_t *operands) {                                  \
        kernel_load_bytes(((conversion *)state)->bytes, operands, count);                          \
    }                                                                                              \
    static void run_##id(void *state) {                                                            \
        conversion *s = state;                                                                     \
        __VA_ARGS__;                                                                               \
    }

#define TO_BYTES(id, count, function)                                                              \
    static void run_##id(void *state) {                                                            \
        function(((conversion *)state)->bytes, state);                                             \
    }                                                                                              \
    static void store_##id(int32_t *output, const void *state) {                                   \
        kernel_store_bytes(output, ((const conversion *)state)->bytes, count);                     \
    }

FROM_BYTES(decode, POLY_BYTES, poly_decode(&s->a, s->bytes))
FROM_BYTES(sample_binomial, BINOMIAL_BYTES, poly_sample_binomial(&s->a, s->bytes))
#ifdef PARAM_PLAINTEXT_PT2NOISE
FROM_BYTES(pt2noise, SHARE_BYTES + SEED_BYTES,
           poly_pt2noise(&s->a, s->bytes, s->bytes + SHARE_BYTES))
#else
FROM_BYTES(sample_ternary, TERNARY_BYTES, poly_sample_ternary(&s->a, s->bytes))
#endif
TO_BYTES(encode, POLY_BYTES, poly_encode)
TO_BYTES(poly2pt, SEED_BYTES, poly_to_message)

/* The three PKE operations. */

enum { KEYS_BYTES = 2 * POLY_BYTES, ENC_IN = POLY_BYTES + 2 * SEED_BYTES, DEC_IN = 2 * POLY_BYTES };

KERNEL_ON_BYTES(pke_keygen, SEED_BYTES, KEYS_BYTES)
KERNEL_ON_BYTES(pke_enc, ENC_IN, POLY_BYTES)
KERNEL_ON_BYTES(pke_dec, DEC_IN, SEED_BYTES)

static void run_pke_keygen(void *state) {
    uint8_t *s = state;
    pke_keypair(s + SEED_BYTES, s + SEED_BYTES + POLY_BYTES, s);
}

static void run_pke_enc(void *state) {
    uint8_t *s = state;
    keccak_batch batch;
    keccak_begin(&batch);
    pke_encrypt(s + ENC_IN, s, s + POLY_BYTES, s + POLY_BYTES + SEED_BYTES, &batch, 0);
}

static void run_pke_dec(void *state) {
    uint8_t *s = state;
    pke_decrypt(s + DEC_IN, s, s + POLY_BYTES);
}

/* The output's range comes first, and then those of the operands. */
#define ON_POLYS(id, load, store, output, ...)                                                     \
    {#id, sizeof(polys), {__VA_ARGS__}, output, Q, load, run_##id, store}
#define TO_POLY(id, output, ...)                                                                   \
    {#id, sizeof(conversion), {__VA_ARGS__}, output, Q, load_##id, run_##id, store_poly}
#define FROM_POLY(id, count)                                                                       \
    {#id, sizeof(conversion), {ANY(N)}, BYTES(count), 0, load_poly, run_##id, store_##id}
#define PKE(id, in, out, ...)                                                                      \
    {#id, (in) + (out), {__VA_ARGS__}, BYTES(out), 0, load_##id, run_##id, store_##id}

static const kembench_kernel KERNELS[] = {
    KECCAK_KERNELS,
    ON_POLYS(ntt, load_poly, store_poly, UP_TO(N, NTT_BOUND), UP_TO(N, Q)),
    ON_POLYS(inverse_ntt, load_poly, store_poly, ANY(N), ANY(N)),
    ON_POLYS(base_mul, load_polys, store_poly, UP_TO(N, MULTIPLY_BOUND), UP_TO(N, FIELD_BOUND),
             ANY(N)),
    ON_POLYS(poly_mul, load_polys, store_poly, ANY(N), UP_TO(N, Q - 1), UP_TO(N, Q - 1)),
    ON_POLYS(invert, load_poly, store_invert, UP_TO(N + 1, Q - 1), ANY(N)),
    FROM_POLY(encode, POLY_BYTES),
    TO_POLY(decode, FIELDS(N), BYTES(POLY_BYTES)),
    TO_POLY(sample_binomial, UP_TO(N, 1), BYTES(BINOMIAL_BYTES)),
#ifdef PARAM_PLAINTEXT_PT2NOISE
    TO_POLY(pt2noise, UP_TO(N, 1), BYTES(SHARE_BYTES), BYTES(SEED_BYTES)),
#else
    TO_POLY(sample_ternary, UP_TO(N, 1), BYTES(TERNARY_BYTES)),
#endif
    FROM_POLY(poly2pt, SEED_BYTES),
    PKE(pke_keygen, SEED_BYTES, KEYS_BYTES, BYTES(SEED_BYTES)),
    PKE(pke_enc, ENC_IN, POLY_BYTES, BYTES(POLY_BYTES), BYTES(SEED_BYTES), BYTES(SEED_BYTES)),
    PKE(pke_dec, DEC_IN, SEED_BYTES, BYTES(POLY_BYTES), BYTES(POLY_BYTES)),
};

KEMBENCH_EXPORT_KERNELS(KERNELS);
