/* The routines offered to `bench` and `kat`, with the ranges that poly.h promises. */
#include "common/keccak_kernels.h"
#include "kernel_forms.h"
#include "matrix.h"
#include "pke.h"

FROM_BYTES(sample_noise, NOISE_BYTES(ETA1), poly_sample_noise(&s->a, s->bytes, ETA1))
FROM_BYTES(sample_error, NOISE_BYTES(ETA2), poly_sample_noise(&s->a, s->bytes, ETA2))
FROM_BYTES(decompress, U_BYTES, poly_decompress_u(&s->a, s->bytes))
FROM_BYTES(decode, POLY_BYTES, poly_decode(&s->a, s->bytes))
TO_BYTES(compress, U_BYTES, poly_compress_u(s->bytes, &s->a))
TO_BYTES(encode, POLY_BYTES, poly_encode(s->bytes, &s->a))

static void run_ntt(void *state) {
    poly_ntt(state);
}

static void run_inverse_ntt(void *state) {
    poly_inverse_ntt(state);
}

/* Both decoders, whichever the scheme uses. */

typedef struct {
    poly sigma;
    uint8_t v[V_BYTES];
    uint8_t m[MESSAGE_BYTES];
} decoding;

static void load_decoding(void *state, const int32_t *operands) {
    decoding *s = state;
    kernel_load_int16(s->sigma.c, kernel_load_bytes(s->v, operands, V_BYTES), N);
}

static void run_two_roundings(void *state) {
    decoding *s = state;
    poly_two_roundings(s->m, s->v, &s->sigma);
}

static void run_one_rounding(void *state) {
    decoding *s = state;
    poly_one_rounding(s->m, s->v, &s->sigma);
}

static void store_decoding(int32_t *output, const void *state) {
    kernel_store_bytes(output, ((const decoding *)state)->m, MESSAGE_BYTES);
}

#define DECODER(id)                                                                                \
    {#id,                                                                                          \
     sizeof(decoding),                                                                             \
     {BYTES(V_BYTES), WITHIN(N, Q)},                                                               \
     BYTES(MESSAGE_BYTES),                                                                         \
     0,                                                                                            \
     load_decoding,                                                                                \
     run_##id,                                                                                     \
     store_decoding}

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

/* One entry of the matrix from given blocks, which may be too few: the rest is then zero. */

enum { STREAM_BYTES = Q_BITS * XOF_BLOCK_BYTES }; /* whole groups */

typedef struct {
    poly entry;
    size_t count;
    uint8_t bytes[STREAM_BYTES + KECCAK_SINK_SLACK];
} rejection;

static void load_sample_uniform(void *state, const int32_t *operands) {
    kernel_load_bytes(((rejection *)state)->bytes, operands, STREAM_BYTES);
}

static void run_sample_uniform(void *state) {
    rejection *s = state;
    matrix_stream stream = {.entry = &s->entry};
    size_t at = 0;
    while (at < STREAM_BYTES && matrix_take(&stream, s->bytes + at)) {
        at += XOF_BLOCK_BYTES;
    }
    s->count = stream.count;
}

static void store_sample_uniform(int32_t *output, const void *state) {
    const rejection *s = state;
    for (size_t i = 0; i < N; i++) {
        output[i] = i < s->count ? s->entry.c[i] : 0;
    }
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

/* The three PKE operations. */

enum {
    KEYGEN_IN = 2 * SEED_BYTES,
    KEYGEN_OUT = PK_BYTES + PKE_SK_BYTES,
    ENC_IN = PK_BYTES + MESSAGE_BYTES + SEED_BYTES,
    DEC_IN = PKE_SK_BYTES + CT_BYTES,
};

KERNEL_ON_BYTES(pke_keygen, KEYGEN_IN, KEYGEN_OUT)
KERNEL_ON_BYTES(pke_enc, ENC_IN, CT_BYTES)
KERNEL_ON_BYTES(pke_dec, DEC_IN, MESSAGE_BYTES)

static void run_pke_keygen(void *state) {
    uint8_t *s = state;
    pke_keypair(s + KEYGEN_IN, s + KEYGEN_IN + PK_BYTES, s);
}

static void run_pke_enc(void *state) {
    uint8_t *s = state;
    keccak_batch batch;
    keccak_begin(&batch);
    pke_encrypt(s + ENC_IN, s, s + PK_BYTES, s + PK_BYTES + MESSAGE_BYTES, &batch, 0);
}

static void run_pke_dec(void *state) {
    uint8_t *s = state;
    pke_decrypt(s + DEC_IN, s, s + PKE_SK_BYTES);
}

static const kembench_kernel KERNELS[] = {
    KECCAK_KERNELS,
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
    {"sample_uniform",
     sizeof(rejection),
     {BYTES(STREAM_BYTES)},
     BELOW(N, Q),
     Q,
     load_sample_uniform,
     run_sample_uniform,
     store_sample_uniform},
    {"sample_matrix",
     sizeof(expansion),
     {BYTES(SEED_BYTES)},
     BELOW(K *K *N, Q),
     Q,
     load_sample_matrix,
     run_sample_matrix,
     store_sample_matrix},
    FROM_BYTES_KERNEL(sample_noise, NOISE_BYTES(ETA1), -ETA1, ETA1, Q),
    FROM_BYTES_KERNEL(sample_error, NOISE_BYTES(ETA2), -ETA2, ETA2, Q),
    TO_BYTES_KERNEL(compress, U_BYTES),
    FROM_BYTES_KERNEL(decompress, U_BYTES, 0, Q - 1, Q),
    TO_BYTES_KERNEL(encode, POLY_BYTES),
    FROM_BYTES_KERNEL(decode, POLY_BYTES, 0, (1 << Q_BITS) - 1, Q),
    DECODER(two_roundings),
    DECODER(one_rounding),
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
     {BYTES(PK_BYTES), BYTES(MESSAGE_BYTES), BYTES(SEED_BYTES)},
     BYTES(CT_BYTES),
     0,
     load_pke_enc,
     run_pke_enc,
     store_pke_enc},
    {"pke_dec",
     DEC_IN + MESSAGE_BYTES,
     {BYTES(PKE_SK_BYTES), BYTES(CT_BYTES)},
     BYTES(MESSAGE_BYTES),
     0,
     load_pke_dec,
     run_pke_dec,
     store_pke_dec},
};

KEMBENCH_EXPORT_KERNELS(KERNELS);
