/* What the family's kernel tables share: ranges, and kernels between a polynomial and its bytes. */
#ifndef MLWE_KERNEL_FORMS_H
#define MLWE_KERNEL_FORMS_H

#include "common/kernels.h"
#include "poly.h"

#define BYTES(count) {(count), 0, 255}
#define ANY(count) {(count), INT16_MIN, INT16_MAX}
#define WITHIN(count, limit) {(count), 1 - (limit), (limit) - 1}
#define BELOW(count, limit) {(count), 0, (limit) - 1}

/* These two serve every state that starts with a polynomial. */
static inline void load_poly(void *state, const int32_t *operands) {
    kernel_load_int16(((poly *)state)->c, operands, N);
}

static inline void store_poly(int32_t *output, const void *state) {
    kernel_store_int16(output, ((const poly *)state)->c, N);
}

typedef struct {
    poly a;
    uint8_t bytes[NOISE_BYTES(16)];
} unary;

/* The last argument is the kernel, as a statement on `unary *s`. */

#define FROM_BYTES(id, count, ...)                                                                 \
    static void load_##id(void *state, const int32_t *operands) {                                  \
        kernel_load_bytes(((unary *)state)->bytes, operands, (size_t)(count));                     \
    }                                                                                              \
    static void run_##id(void *state) {                                                            \
        unary *s = state;                                                                          \
        __VA_ARGS__;                                                                               \
    }

#define TO_BYTES(id, count, ...)                                                                   \
    static void run_##id(void *state) {                                                            \
        unary *s = state;                                                                          \
        __VA_ARGS__;                                                                               \
    }                                                                                              \
    static void store_##id(int32_t *output, const void *state) {                                   \
        kernel_store_bytes(output, ((const unary *)state)->bytes, (size_t)(count));                \
    }

/* Their entries in a table. */

#define FROM_BYTES_KERNEL(id, count, min, max, q)                                                  \
    {#id, sizeof(unary), {BYTES(count)}, {N, min, max}, q, load_##id, run_##id, store_poly}
#define TO_BYTES_KERNEL(id, count)                                                                 \
    {#id, sizeof(unary), {ANY(N)}, BYTES(count), 0, load_poly, run_##id, store_##id}

#endif
