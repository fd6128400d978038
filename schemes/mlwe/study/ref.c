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

typedef struct {
    int alpha;
    void (*forward_part)(int16_t *part);
    void (*inverse_part)(int16_t *part, int factor);
    void (*multiply)(poly *r, const poly *a, const poly *b);
} shape;

static ALWAYS_INLINE void forward(shape h, poly *r, const poly *f) {
    decompose(r, f, h.alpha);
    for (size_t i = 0; i < N; i += N >> h.alpha) {
        h.forward_part(r->c + i);
    }
}

static ALWAYS_INLINE void inverse(shape h, poly *f, poly *a, int factor) {
    for (size_t i = 0; i < N; i += N >> h.alpha) {
        h.inverse_part(a->c + i, factor);
    }
    combine(f, a, h.alpha);
}

static ALWAYS_INLINE void whole_product(shape h, binary *s) {
    binary transformed;
    forward(h, &transformed.a, &s->a);
    forward(h, &transformed.b, &s->b);
    poly_reduce(&transformed.a);
    poly_reduce(&transformed.b);
    h.multiply(&transformed.r, &transformed.a, &transformed.b);
    inverse(h, &s->r, &transformed.r, R_MOD_Q);
}

/* Each step is compiled once, so a whole product runs the code that is timed alone. */
#define DEFINE_SHAPE(alpha, beta) DEFINE_NAMED_SHAPE(a##alpha##_b##beta, alpha, beta)
#define DEFINE_NAMED_SHAPE(id, alpha, beta)                                                        \
    static NEVER_INLINE void forward_##id(int16_t *part) {                                         \
        truncated_forward(part, alpha, beta);                                                      \
    }                                                                                              \
    static NEVER_INLINE void inverse_##id(int16_t *part, int factor) {                             \
        truncated_inverse(part, alpha, beta, factor);                                              \
    }                                                                                              \
    static NEVER_INLINE void multiply_##id(poly *r, const poly *a, const poly *b) {                \
        hybrid_multiply(r, a, b, alpha, beta, true);                                               \
    }                                                                                              \
    static const shape SHAPE_##id = {alpha, forward_##id, inverse_##id, multiply_##id};            \
    RUN(ntt_##id, forward(SHAPE_##id, &s->r, &s->a))                                               \
    RUN(inverse_ntt_##id, inverse(SHAPE_##id, &s->r, &s->a, 1))                                    \
    RUN(base_mul_##id, multiply_##id(&s->r, &s->a, &s->b))                                         \
    RUN(poly_mul_##id, whole_product(SHAPE_##id, s))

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
