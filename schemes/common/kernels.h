/* The optional table through which a plug-in offers its inner routines for timing and testing. */
#ifndef KEMBENCH_KERNELS_H
#define KEMBENCH_KERNELS_H

#include <stddef.h>
#include <stdint.h>

enum { KEMBENCH_KERNELS_VERSION = 1, KEMBENCH_MAX_OPERANDS = 4 };

/* `count` integers, each from `min` to `max` inclusive. */
typedef struct {
    int32_t count;
    int32_t min;
    int32_t max;
} kembench_range;

typedef struct {
    const char *name;
    size_t
        state_bytes; /* the state holds inputs and outputs, is 64-byte aligned and may be copied */
    kembench_range inputs[KEMBENCH_MAX_OPERANDS]; /* those not used have count 0 */
    kembench_range output;
    int32_t modulus; /* outputs are compared modulo this; 0 compares them exactly */
    /* Untimed: fills a zeroed state from the operands, joined, in the model's order. */
    void (*load)(void *state, const int32_t *operands);
    /* Timed: called once for each load. */
    void (*run)(void *state);
    /* Untimed: writes the output in the model's order. */
    void (*store)(int32_t *output, const void *state);
} kembench_kernel;

typedef struct {
    uint32_t version;
    uint32_t count;
    const kembench_kernel *kernels;
} kembench_kernel_table;

extern const kembench_kernel_table kembench_kernels;

#define KEMBENCH_EXPORT_KERNELS(array)                                                             \
    const kembench_kernel_table kembench_kernels = {KEMBENCH_KERNELS_VERSION,                      \
                                                    sizeof(array) / sizeof((array)[0]), (array)}

/* Conversions for load and store. Each returns the position after the integers it handled. */

static inline const int32_t *kernel_load_bytes(void *to, const int32_t *from, size_t count) {
    for (size_t i = 0; i < count; i++) {
        ((uint8_t *)to)[i] = (uint8_t)from[i];
    }
    return from + count;
}

static inline const int32_t *kernel_load_int16(int16_t *to, const int32_t *from, size_t count) {
    for (size_t i = 0; i < count; i++) {
        to[i] = (int16_t)from[i];
    }
    return from + count;
}

static inline int32_t *kernel_store_bytes(int32_t *to, const void *from, size_t count) {
    for (size_t i = 0; i < count; i++) {
        to[i] = ((const uint8_t *)from)[i];
    }
    return to + count;
}

static inline int32_t *kernel_store_int16(int32_t *to, const int16_t *from, size_t count) {
    for (size_t i = 0; i < count; i++) {
        to[i] = from[i];
    }
    return to + count;
}

/* Defines load_id and store_id for a state of `in` bytes of operands and then `out` of output. */
#define KERNEL_ON_BYTES(id, in, out)                                                               \
    static void load_##id(void *state, const int32_t *operands) {                                  \
        kernel_load_bytes(state, operands, in);                                                    \
    }                                                                                              \
    static void store_##id(int32_t *output, const void *state) {                                   \
        kernel_store_bytes(output, (const uint8_t *)state + (in), out);                            \
    }

#endif
