/* The routines offered to `bench` and `kat`, with the ranges that poly.h and codec.h promise. */
#include "common/kernels.h"

#include <string.h>

#include "codec.h"
#include "common/keccak_kernels.h"
#include "pke.h"
#include "sparse.h"

#ifndef PARAM_NTT_NONE
#include "lanes.h"
#endif
#ifdef PARAM_ECC_NONE
#include "bits.h"
#endif

#define BYTES(count) {(count), 0, 255}
#define ANY {N, INT16_MIN, INT16_MAX}
#define UP_TO(limit) {N, -(limit), (limit)}
#define BELOW(limit) {N, 0, (limit) - 1}

/* Kernels on polynomials. */

typedef struct {
    poly r;
    poly a;
    poly b;
    uint8_t bytes[SECRET_BYTES + NOISE_BYTES];
    bool invertible;
} polys;

#define ON_POLYS(id, ...)                                                                          \
    static void run_##id(void *state) {                                                            \
        polys *s = state;                                                                          \
        __VA_ARGS__;                                                                               \
    }

static void load_coefficients(void *state, const int32_t *operands) {
    kernel_load_int16(((polys *)state)->a.c, operands, N);
}

static void load_noise(void *state, const int32_t *operands) {
    kernel_load_bytes(((polys *)state)->bytes, operands, NOISE_BYTES);
}

static void store_coefficients(int32_t *output, const void *state) {
    kernel_store_int16(output, ((const polys *)state)->r.c, N);
}

ON_POLYS(sample_noise, poly_sample(&s->r, s->bytes))

#if PARAM_DENSITY

ON_POLYS(sample_ternary, poly_sample_ternary(&s->r, s->bytes, PARAM_DENSITY))

static void load_secret(void *state, const int32_t *operands) {
    kernel_load_bytes(((polys *)state)->bytes, operands, SECRET_BYTES);
}

#endif
#ifdef PARAM_NTT_NONE

ON_POLYS(mul_q, poly_mul_q(&s->r, &s->a))
ON_POLYS(invert_f, s->invertible = poly_invert_f(&s->r, &s->a))

static void load_f_prime(void *state, const int32_t *operands) {
    for (int i = 0; i < N; i++) {
        ((polys *)state)->a.c[i] = (int16_t)(2 * operands[i] + (i == 0));
    }
}

static void store_inverse(int32_t *output, const void *state) {
    store_coefficients(output, state);
    if (!((const polys *)state)->invertible) {
        memset(output, 0, N * sizeof *output);
    }
}

#else

static void load_list(poly *a, const int32_t *operands) {
    for (int i = 0; i < N; i++) {
        a->c[RESIDUE_POSITION(i)] = (int16_t)operands[i];
    }
}

static void load_residues(void *state, const int32_t *operands) {
    load_list(&((polys *)state)->a, operands);
}

static void load_two_residues(void *state, const int32_t *operands) {
    load_residues(state, operands);
    load_list(&((polys *)state)->b, operands + N);
}

static void store_residues(int32_t *output, const void *state) {
    for (int i = 0; i < N; i++) {
        output[i] = ((const polys *)state)->r.c[RESIDUE_POSITION(i)];
    }
}

/* Removes a Montgomery factor. A value beyond `limit` stays as it is, so that `kat` reports it. */
static void store_scaled(int32_t *output, const void *state, int32_t factor, int32_t limit) {
    store_residues(output, state);
    for (int i = 0; i < N; i++) {
        if (-limit <= output[i] && output[i] <= limit) {
            output[i] = ((output[i] * factor) % Q + Q + Q / 2) % Q - Q / 2;
        }
    }
}

static void store_product(int32_t *output, const void *state) {
    store_scaled(output, state, R_MOD_Q, INVERSE_INPUT);
}

static void store_inverse(int32_t *output, const void *state) {
    const int16_t r_inverse = mod_divide_by_r(1, Q, RING_Q_INVERSE);
    const bool invertible = ((const polys *)state)->invertible;
    store_scaled(output, state, invertible ? r_inverse * r_inverse % Q : 0, SMALL);
}

ON_POLYS(ntt, poly_ntt(&s->r, &s->a))
ON_POLYS(inverse_ntt, poly_inverse_ntt(&s->r, &s->a))
ON_POLYS(base_mul, poly_multiply(&s->r, &s->a, &s->b))
ON_POLYS(base_inverse, s->invertible = poly_invert(&s->r, &s->a))

#endif
#ifndef PARAM_PKE_NTTRU

ON_POLYS(mul_q2, poly_mul_q2(&s->r, &s->a))
#ifdef PARAM_ECC_NONE
ON_POLYS(bits_decode, poly_bits_decode(s->bytes, &s->a))
#else
ON_POLYS(e8_decode, poly_e8_decode(s->bytes, &s->a))
#endif

static void load_c_and_f(void *state, const int32_t *operands) {
    load_coefficients(state, kernel_load_int16(((polys *)state)->r.c, operands, N));
}

static void store_message(int32_t *output, const void *state) {
    kernel_store_bytes(output, ((const polys *)state)->bytes, MESSAGE_BYTES);
}

#endif

/* The three PKE operations. */

enum {
    KEYGEN_IN = KEY_COIN_BYTES,
    KEYGEN_OUT = PK_BYTES + PKE_SK_BYTES,
    ENC_IN = PK_BYTES + MESSAGE_BYTES + COIN_BYTES,
    DEC_IN = PKE_SK_BYTES + CT_BYTES,
};

KERNEL_ON_BYTES(pke_keygen, KEYGEN_IN, KEYGEN_OUT)
KERNEL_ON_BYTES(pke_enc, ENC_IN, CT_BYTES)
KERNEL_ON_BYTES(pke_dec, DEC_IN, MESSAGE_BYTES)

static void run_pke_keygen(void *state) {
    uint8_t *s = state;
    if (!pke_keypair(s + KEYGEN_IN, s + KEYGEN_IN + PK_BYTES, s)) {
        memset(s + KEYGEN_IN, 0, KEYGEN_OUT);
    }
}

static void run_pke_enc(void *state) {
    uint8_t *s = state;
    pke_encrypt(s + ENC_IN, s, s + PK_BYTES, s + PK_BYTES + MESSAGE_BYTES);
}

static void run_pke_dec(void *state) {
    uint8_t *s = state;
    pke_decrypt(s + DEC_IN, s, s + PKE_SK_BYTES);
}

/* The arguments after `store` are the output's range, and then those of the inputs. */
#define POLY_KERNEL(id, modulus, load, store, output, ...)                                         \
    {#id, sizeof(polys), {__VA_ARGS__}, output, modulus, load, run_##id, store}
#define PKE_KERNEL(id, in, out, ...)                                                               \
    {#id, (in) + (out), {__VA_ARGS__}, BYTES(out), 0, load_##id, run_##id, store_##id}

static const kembench_kernel KERNELS[] = {
    KECCAK_KERNELS,
#ifdef PARAM_NTT_NONE
    POLY_KERNEL(mul_q, Q, load_c_and_f, store_coefficients, BELOW(Q), BELOW(1 << Q_BITS),
                UP_TO(31)),
    POLY_KERNEL(invert_f, Q, load_f_prime, store_inverse, BELOW(Q), UP_TO(ETA)),
#else
    POLY_KERNEL(ntt, Q, load_coefficients, store_residues, ANY, UP_TO(SMALL)),
    POLY_KERNEL(inverse_ntt, Q, load_residues, store_coefficients, UP_TO(INVERSE_OUTPUT),
                UP_TO(INVERSE_INPUT)),
    POLY_KERNEL(base_mul, Q, load_two_residues, store_product, UP_TO(INVERSE_INPUT), UP_TO(SMALL),
                ANY),
    POLY_KERNEL(base_inverse, Q, load_residues, store_inverse, UP_TO(SMALL), ANY),
#endif
    POLY_KERNEL(sample_noise, 0, load_noise, store_coefficients, UP_TO(ETA), BYTES(NOISE_BYTES)),
#if PARAM_DENSITY
    POLY_KERNEL(sample_ternary, 0, load_secret, store_coefficients, UP_TO(1), BYTES(SECRET_BYTES)),
#endif
#ifndef PARAM_PKE_NTTRU
    POLY_KERNEL(mul_q2, PRODUCT_MODULUS, load_c_and_f, store_coefficients, BELOW(PRODUCT_MODULUS),
                BELOW(1 << PRODUCT_BITS), {N, F_MIN, F_OFFSET}),
#endif
#if defined(PARAM_ECC_NONE)
    POLY_KERNEL(bits_decode, 0, load_coefficients, store_message, BYTES(MESSAGE_BYTES), BELOW(Q2)),
#elif !defined(PARAM_PKE_NTTRU)
    POLY_KERNEL(e8_decode, 0, load_coefficients, store_message, BYTES(MESSAGE_BYTES), BELOW(Q2)),
#endif
    PKE_KERNEL(pke_keygen, KEYGEN_IN, KEYGEN_OUT, BYTES(KEYGEN_IN)),
    PKE_KERNEL(pke_enc, ENC_IN, CT_BYTES, BYTES(PK_BYTES), BYTES(MESSAGE_BYTES), BYTES(COIN_BYTES)),
    PKE_KERNEL(pke_dec, DEC_IN, MESSAGE_BYTES, BYTES(PKE_SK_BYTES), BYTES(CT_BYTES)),
};

KEMBENCH_EXPORT_KERNELS(KERNELS);
