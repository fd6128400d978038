/* The routines that `kat` compares with the model's and `bench` times on their own. */
#include "common/kernels.h"

#include "poly.h"

typedef struct {
    poly a, b, result;
} operands;

static void load_one(void *state, const int32_t *values) {
    kernel_load_int16(((operands *)state)->a.c, values, N);
}

static void load_two(void *state, const int32_t *values) {
    operands *s = state;
    kernel_load_int16(s->b.c, kernel_load_int16(s->a.c, values, N), N);
}

static void run_mul(void *state) {
    operands *s = state;
    poly_mul(&s->result, &s->a, &s->b);
}

static void run_invert(void *state) {
    operands *s = state;
    poly_invert(&s->result, &s->a);
}

static void store(int32_t *output, const void *state) {
    kernel_store_int16(output, ((const operands *)state)->result.c, N);
}

#define ELEMENT {N, 0, Q - 1}

static const kembench_kernel KERNELS[] = {
    {"poly_mul", sizeof(operands), {ELEMENT, ELEMENT}, ELEMENT, Q, load_two, run_mul, store},
    {"poly_invert", sizeof(operands), {ELEMENT}, ELEMENT, Q, load_one, run_invert, store},
};

KEMBENCH_EXPORT_KERNELS(KERNELS);
