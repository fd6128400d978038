/* The routines offered to `bench` and `kat`, with the ranges that poly.h promises. */
#include "common/kernels.h"

#include "common/keccak_kernels.h"
#include "matrix.h"
#include "pke.h"

#define BYTES(count) {(count), 0, 255}
#define ANY(count) {(count), INT16_MIN, INT16_MAX}
#define WITHIN(count, limit) {(count), 1 - (limit), (limit) - 1}
#define BELOW(count, limit) {(count), 0, (limit) - 1}

/* Kernels between one polynomial and its bytes. */

enum { MAX_POLY_BYTES = 2 * N };

typedef struct {
    poly a;
    uint8_t bytes[MAX_POLY_BYTES];
} unary;

/* These two serve every state that starts with a polynomial. */
static void load_poly(void *state, const int32_t *operands) {
    kernel_load_int16(((poly *)state)->c, operands, N);
}

static void store_poly(int32_t *output, const void *state) {
    kernel_store_int16(output, ((const poly *)state)->c, N);
}

#define FROM_BYTES(id, count, ...)                                                                 \
    static void load_##id(void *state, const int32_t *operands) {                                  \
        kernel_load_bytes(((unary *)state)->bytes, operands, (size_t)(count));                     \
    }                                                                                              \
    static void run_##id(void *state) {                                                            \
        unary *s = state;                                                                          \
        __VA_ARGS__;                                                                               \
    }

#define TO_BYTES(id, count, function)                                                              \
    static void run_##id(void *state) {                                                            \
        function(((unary *)state)->bytes, state);                                                  \
    }                                                                                              \
    static void store_##id(int32_t *output, const void *state) {                                   \
        kernel_store_bytes(output, ((const unary *)state)->bytes, count);                          \
    }

FROM_BYTES(sample_noise, NOISE_BYTES(ETA1), poly_sample_noise(&s->a, s->bytes, ETA1))
FROM_BYTES(decompress, U_BYTES, poly_decompress_u(&s->a, s->bytes))
FROM_BYTES(decode, POLY_BYTES, poly_decode(&s->a, s->bytes))
TO_BYTES(compress, U_BYTES, poly_compress_u)
TO_BYTES(encode, POLY_BYTES, poly_encode)

static void run_ntt(void *state) {
    poly_ntt(state);
}

static void run_inverse_ntt(void *state) {
    poly_inverse_ntt(state);
}

/* One element of a matrix-vector product, with the preparation of the vector. */

typedef struct {
    poly r;
    poly a[K];
    poly b[K];
} vectors;

static void load_base_mul(void *state, const int32_t *operands) {
    vectors *s = state;
    for (int i = 0; i < K; i++) {
        operands = kernel_load_int16(s->a[i].c, operands, N);
    }
    for (int i = 0; i < K; i++) {
        operands = kernel_load_int16(s->b[i].c, operands, N);
    }
}

static void run_base_mul(void *state) {
    vectors *s = state;
    poly_factor b[K];
    for (int i = 0; i < K; i++) {
        poly_prepare(&b[i], &s->b[i]);
    }
    poly_dot(&s->r, s->a, b);
}

/* The matrix, hashing included. */

typedef struct {
    matrix m;
    uint8_t rho[SEED_BYTES];
} expansion;

static void load_sample_matrix(void *state, const int32_t *operands) {
    kernel_load_bytes(((expansion *)state)->rho, operands, SEED_BYTES);
}

static void run_sample_matrix(void *state) {
    expansion *s = state;
    keccak_batch batch;
    keccak_begin(&batch);
    matrix_schedule(&batch, &s->m, s->rho, false);
    keccak_run(&batch);
}

static void store_sample_matrix(int32_t *output, const void *state) {
    for (int i = 0; i < K; i++) {
        for (int j = 0; j < K; j++) {
            output = kernel_store_int16(output, ((const expansion *)state)->m.a[i][j].c, N);
        }
    }
}

/* The three PKE operations. Each state is its operands and then its output, as plain bytes. */

enum {
    KEYGEN_IN = 2 * SEED_BYTES,
    KEYGEN_OUT = PK_BYTES + PKE_SK_BYTES,
    ENC_IN = PK_BYTES + 2 * SEED_BYTES,
    DEC_IN = PKE_SK_BYTES + CT_BYTES,
};

#define ON_BYTES(id, in, out)                                                                      \
    static void load_##id(void *state, const int32_t *operands) {                                  \
        kernel_load_bytes(state, operands, in);                                                    \
    }                                                                                              \
    static void store_##id(int32_t *output, const void *state) {                                   \
        kernel_store_bytes(output, (const uint8_t *)state + (in), out);                            \
    }

ON_BYTES(pke_keygen, KEYGEN_IN, KEYGEN_OUT)
ON_BYTES(pke_enc, ENC_IN, CT_BYTES)
ON_BYTES(pke_dec, DEC_IN, SEED_BYTES)

static void run_pke_keygen(void *state) {
    uint8_t *s = state;
    pke_keypair(s + KEYGEN_IN, s + KEYGEN_IN + PK_BYTES, s);
}

static void run_pke_enc(void *state) {
    uint8_t *s = state;
    keccak_batch batch;
    keccak_begin(&batch);
    pke_encrypt(s + ENC_IN, s, s + PK_BYTES, s + PK_BYTES + SEED_BYTES, &batch, 0);
}

static void run_pke_dec(void *state) {
    uint8_t *s = state;
    pke_decrypt(s + DEC_IN, s, s + PKE_SK_BYTES);
}

static const kembench_kernel KERNELS[] = {
    KECCAK_KERNEL_SINGLE,
#ifdef FEATURE_AVX2
    KECCAK_KERNEL_X4,
#endif
    {"ntt", sizeof(poly), {WITHIN(N, Q)}, ANY(N), Q, load_poly, run_ntt, store_poly},
    {"inverse_ntt",
     sizeof(poly),
     {WITHIN(N, Q)},
     WITHIN(N, Q),
     Q,
     load_poly,
     run_inverse_ntt,
     store_poly},
    {"base_mul",
     sizeof(vectors),
     {WITHIN(K * N, 1 << Q_BITS), ANY(K *N)},
     WITHIN(N, Q),
     Q,
     load_base_mul,
     run_base_mul,
     store_poly},
    {"sample_matrix",
     sizeof(expansion),
     {BYTES(SEED_BYTES)},
     BELOW(K *K *N, Q),
     Q,
     load_sample_matrix,
     run_sample_matrix,
     store_sample_matrix},
    {"sample_noise",
     sizeof(unary),
     {BYTES(NOISE_BYTES(ETA1))},
     WITHIN(N, ETA1 + 1),
     Q,
     load_sample_noise,
     run_sample_noise,
     store_poly},
    {"compress",
     sizeof(unary),
     {ANY(N)},
     BYTES(U_BYTES),
     0,
     load_poly,
     run_compress,
     store_compress},
    {"decompress",
     sizeof(unary),
     {BYTES(U_BYTES)},
     BELOW(N, Q),
     Q,
     load_decompress,
     run_decompress,
     store_poly},
    {"encode", sizeof(unary), {ANY(N)}, BYTES(POLY_BYTES), 0, load_poly, run_encode, store_encode},
    {"decode",
     sizeof(unary),
     {BYTES(POLY_BYTES)},
     BELOW(N, 1 << Q_BITS),
     Q,
     load_decode,
     run_decode,
     store_poly},
    {"pke_keygen",
     KEYGEN_IN + KEYGEN_OUT,
     {BYTES(KEYGEN_IN)},
     BYTES(KEYGEN_OUT),
     0,
     load_pke_keygen,
     run_pke_keygen,
     store_pke_keygen},
    {"pke_enc",
     ENC_IN + CT_BYTES,
     {BYTES(PK_BYTES), BYTES(SEED_BYTES), BYTES(SEED_BYTES)},
     BYTES(CT_BYTES),
     0,
     load_pke_enc,
     run_pke_enc,
     store_pke_enc},
    {"pke_dec",
     DEC_IN + SEED_BYTES,
     {BYTES(PKE_SK_BYTES), BYTES(CT_BYTES)},
     BYTES(SEED_BYTES),
     0,
     load_pke_dec,
     run_pke_dec,
     store_pke_dec},
};

KEMBENCH_EXPORT_KERNELS(KERNELS);
