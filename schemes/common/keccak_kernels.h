/* Kernel table entries for the Keccak permutations, for any family to list. */
#ifndef KEMBENCH_KECCAK_KERNELS_H
#define KEMBENCH_KECCAK_KERNELS_H

#include "common/keccak_f1600.h"
#include "common/keccak_ways.h"
#include "common/kernels.h"

enum { KECCAK_BYTES = 8 * KECCAK_WORDS };

static inline void load_keccak(void *state, const int32_t *operands) {
    kernel_load_bytes(state, operands, KECCAK_BYTES);
}

static inline void run_keccak(void *state) {
    keccak_f1600(state);
}

static inline void store_keccak(int32_t *output, const void *state) {
    kernel_store_bytes(output, state, KECCAK_BYTES);
}

#define KECCAK_KERNEL(title, id, type, ways)                                                       \
    {.name = (title),                                                                              \
     .state_bytes = sizeof(type),                                                                  \
     .inputs = {{(ways) * KECCAK_BYTES, 0, 255}},                                                  \
     .output = {(ways) * KECCAK_BYTES, 0, 255},                                                    \
     .load = load_##id,                                                                            \
     .run = run_##id,                                                                              \
     .store = store_##id}

#if KECCAK_WAYS > 1

static inline void load_keccak_wide(void *state, const int32_t *operands) {
    for (size_t way = 0; way < KECCAK_WAYS; way++) {
        for (size_t i = 0; i < KECCAK_WORDS; i++) {
            operands = kernel_load_bytes((uint64_t *)state + i * KECCAK_WAYS + way, operands, 8);
        }
    }
}

static inline void run_keccak_wide(void *state) {
    keccak_f1600_wide(state);
}

static inline void store_keccak_wide(int32_t *output, const void *state) {
    for (size_t way = 0; way < KECCAK_WAYS; way++) {
        for (size_t i = 0; i < KECCAK_WORDS; i++) {
            output = kernel_store_bytes(output, (const uint64_t *)state + i * KECCAK_WAYS + way, 8);
        }
    }
}

#define DIGITS_OF(number) #number
#define KECCAK_WIDE_NAME(ways) "keccak_x" DIGITS_OF(ways)

/* The hashing floor takes its costs from these, and each width from its name. */
#define KECCAK_KERNELS                                                                             \
    KECCAK_KERNEL("keccak", keccak, keccak_state, 1),                                              \
        KECCAK_KERNEL(KECCAK_WIDE_NAME(KECCAK_WAYS), keccak_wide, keccak_wide_state, KECCAK_WAYS)
#else
#define KECCAK_KERNELS KECCAK_KERNEL("keccak", keccak, keccak_state, 1)
#endif

#endif
