/* The portable kernels of the NTT study in Shen, He, Liang, Wang and Zhao, "OSKR/OKAI". */
#include "ref/compress.h"
#include "study/hybrid_ntt.h"
#include "study/product.h"
#include "study/widths.h"

/* The pairs (alpha, beta) on offer. */
#define EACH_SHAPE(f) f(0, 0) f(1, 0) f(2, 0) f(0, 1) f(0, 2) f(1, 1)

static void load_one(void *state, const int32_t *operands) {
    kernel_load_int16(((binary *)state)->a.c, operands, N);
}

static void load_two(void *state, const int32_t *operands) {
    load_one(state, operands);
    kernel_load_int16(((binary *)state)->b.c, operands + N, N);
}

static void store_times_r(int32_t *output, const void *state) {
    for (size_t i = 0; i < N; i++) {
        output[i] = times_r(((const binary *)state)->r.c[i]);
    }
}

#define RUN(id, ...)                                                                               \
    static void run_##id(void *state) {                                                            \
        binary *s = state;                                                                         \
        __VA_ARGS__;                                                                               \
    }

/* The transforms are functions of their own, so that a whole product calls the code that is timed
 * alone. */
#define DEFINE_SHAPE(alpha, beta) DEFINE_NAMED_SHAPE(a##alpha##_b##beta, alpha, beta)
#define DEFINE_NAMED_SHAPE(id, alpha, beta)                                                        \
    static NEVER_INLINE void forward_##id(poly *r, const poly *f) {                                \
        hybrid_forward(r, f, alpha, beta);                                                         \
    }                                                                                              \
    static NEVER_INLINE void multiply_##id(poly *r, const poly *a, const poly *b) {                \
        hybrid_multiply(r, a, b, alpha, beta, true);                                               \
    }                                                                                              \
    static NEVER_INLINE void inverse_##id(poly *f, poly *a, int factor) {                          \
        hybrid_inverse(f, a, alpha, beta, factor);                                                 \
    }                                                                                              \
    RUN(ntt_##id, forward_##id(&s->r, &s->a))                                                      \
    RUN(base_mul_##id, multiply_##id(&s->r, &s->a, &s->b))                                         \
    RUN(inverse_ntt_##id, inverse_##id(&s->r, &s->a, 1))                                           \
    static void run_poly_mul_##id(void *state) {                                                   \
        binary *s = state;                                                                         \
        binary transformed;                                                                        \
        forward_##id(&transformed.a, &s->a);                                                       \
        forward_##id(&transformed.b, &s->b);                                                       \
        poly_reduce(&transformed.a);                                                               \
        poly_reduce(&transformed.b);                                                               \
        multiply_##id(&transformed.r, &transformed.a, &transformed.b);                             \
        inverse_##id(&s->r, &transformed.r, R_MOD_Q);                                              \
    }

EACH_SHAPE(DEFINE_SHAPE)

RUN(base_mul_schoolbook, hybrid_multiply(&s->r, &s->a, &s->b, 0, 1, false))
RUN(base_mul_karatsuba, multiply_a0_b1(&s->r, &s->a, &s->b))

#define TRANSFORM_KERNEL(id, ...)                                                                  \
    {#id, sizeof(binary), {WITHIN(N, Q)}, __VA_ARGS__, Q, load_one, run_##id, store_poly},
#define FORWARD(alpha, beta) TRANSFORM_KERNEL(ntt_a##alpha##_b##beta, ANY(N))
#define INVERSE(alpha, beta) TRANSFORM_KERNEL(inverse_ntt_a##alpha##_b##beta, WITHIN(N, Q))
#define BASE(alpha, beta) BINARY_KERNEL(base_mul_a##alpha##_b##beta, load_two, store_times_r),
#define WHOLE(alpha, beta) BINARY_KERNEL(poly_mul_a##alpha##_b##beta, load_two, store_poly),

/* clang-format off */
static const kembench_kernel KERNELS[] = {
    EACH_SHAPE(FORWARD)
    EACH_SHAPE(INVERSE)
    EACH_SHAPE(BASE)
    EACH_SHAPE(WHOLE)
    BINARY_KERNEL(base_mul_schoolbook, load_two, store_times_r),
    BINARY_KERNEL(base_mul_karatsuba, load_two, store_times_r),
    EACH_WIDTH(WIDTH_KERNELS)
};
/* clang-format on */

KEMBENCH_EXPORT_KERNELS(KERNELS);
