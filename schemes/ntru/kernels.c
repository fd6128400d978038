/* The routines offered to `bench` and `kat`, among them those of section 6 of the paper. */
#include "common/kernels.h"

#include "binary.h"
#include "common/keccak_kernels.h"
#include "invert.h"

#define BYTES(count) {(count), 0, 255}
#define ANY {N, 0, UINT16_MAX}
#define BITS {N, 0, 1}
#define TERNARY(count) {(count), -1, 1}

typedef struct {
    poly r, a, b;
    workspace w;
} operands;

static void load_a(void *state, const int32_t *in) {
    kernel_load_int16((int16_t *)((operands *)state)->a.c, in, N);
}

/* For inputs whose last coefficient is 0. */
static void load_short(void *state, const int32_t *in) {
    kernel_load_int16((int16_t *)((operands *)state)->a.c, in, N - 1);
}

static void load_a_b(void *state, const int32_t *in) {
    load_a(state, in);
    kernel_load_int16((int16_t *)((operands *)state)->b.c, in + N, N);
}

/* These three serve every state that starts with a polynomial. */
static void store_signed(int32_t *out, const void *state) {
    kernel_store_int16(out, (const int16_t *)((const poly *)state)->c, N);
}

static void store_mod_q(int32_t *out, const void *state) {
    for (int i = 0; i < N; i++) {
        out[i] = ((const poly *)state)->c[i] & (Q - 1);
    }
}

static void store_mod_phi(int32_t *out, const void *state) {
    poly r = *(const poly *)state;
    poly_mod_phi(&r);
    store_mod_q(out, &r);
}

#define RUN(id, type, ...)                                                                         \
    static void run_##id(void *state) {                                                            \
        type *s = state; /* NOLINT(bugprone-macro-parentheses) */                                  \
        __VA_ARGS__;                                                                               \
    }

RUN(poly_mul, operands, poly_mul(&s->r, &s->a, &s->b, &s->w))
RUN(poly_mul_mod3, operands, poly_mul_hinted(&s->r, &s->a, &s->b, (hints){.bound = 1}, &s->w),
    poly_mod3(&s->r))
RUN(inverse_mod2, operands, poly_invert_mod2(&s->r, &s->a))
RUN(inverse_mod3, operands, poly_invert_mod3(&s->r, &s->a))
RUN(inverse_modq, operands, poly_invert_mod_q(&s->r, &s->a, &s->w))

typedef struct {
    binary r, a, b;
} bit_operands;

static void load_bits(void *state, const int32_t *in) {
    bit_operands *s = state;
    poly a = {0};
    in = kernel_load_int16((int16_t *)a.c, in, N);
    binary_from_poly(&s->a, &a);
    kernel_load_int16((int16_t *)a.c, in, N);
    binary_from_poly(&s->b, &a);
}

static void store_bits(int32_t *out, const void *state) {
    poly r;
    binary_to_poly(&r, &((const bit_operands *)state)->r);
    store_signed(out, &r);
}

RUN(poly_mul_mod2, bit_operands, binary_mul(&s->r, &s->a, &s->b))

#if defined(PARAM_TRANSFORM_CHES2017)
#define SAMPLER "sample_cbd"
#define SAMPLE poly_sample_cbd
enum { COIN_BYTES = CBD_BYTES };
#elif defined(PARAM_SPACES_HPS)
#define SAMPLER "sample_fixed"
#define SAMPLE poly_sample_fixed
enum { COIN_BYTES = FIXED_BYTES };
#else
#define SAMPLER "sample_iid"
#define SAMPLE poly_sample_iid
enum { COIN_BYTES = IID_BYTES };
#endif

typedef struct {
    poly r;
    uint8_t coins[COIN_BYTES + SAMPLE_SLACK];
} sampling;

static void load_coins(void *state, const int32_t *in) {
    kernel_load_bytes(((sampling *)state)->coins, in, COIN_BYTES);
}

RUN(sample, sampling, SAMPLE(&s->r, s->coins))

#ifdef PARAM_SPACES_HRSS
RUN(lift, operands, poly_lift(&s->r, &s->a))
#endif

#define RESIDUES {N, 0, Q - 1}
#define KERNEL(id, load_function, store_function, modulo, range, ...)                              \
    {#id, sizeof(operands), {__VA_ARGS__}, range, modulo, load_function, run_##id, store_function}

static const kembench_kernel KERNELS[] = {
    KECCAK_KERNELS,
    KERNEL(poly_mul, load_a_b, store_mod_q, Q, RESIDUES, ANY, ANY),
    KERNEL(poly_mul_mod3, load_a_b, store_signed, 3, TERNARY(N), TERNARY(N), TERNARY(N)),
    {"poly_mul_mod2",
     sizeof(bit_operands),
     {BITS, BITS},
     BITS,
     2,
     load_bits,
     run_poly_mul_mod2,
     store_bits},
    KERNEL(inverse_mod2, load_a, store_mod_phi, 2, RESIDUES, BITS),
    KERNEL(inverse_mod3, load_short, store_signed, 3, TERNARY(N), TERNARY(N - 1)),
    KERNEL(inverse_modq, load_a, store_mod_phi, Q, RESIDUES, ANY),
    {SAMPLER,
     sizeof(sampling),
     {BYTES(COIN_BYTES)},
     TERNARY(N),
     0,
     load_coins,
     run_sample,
     store_signed},
#ifdef PARAM_SPACES_HRSS
    {"lift", sizeof(operands), {TERNARY(N - 1)}, {N, -2, 2}, 0, load_short, run_lift, store_signed},
#endif
};

KEMBENCH_EXPORT_KERNELS(KERNELS);
