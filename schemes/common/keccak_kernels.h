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

/* The entry's three functions for a permutation of the first `ways` ways of the wide state. */
#define KECCAK_ON_WAYS(id, permutation, ways)                                                      \
    static inline void load_##id(void *state, const int32_t *operands) {                           \
        load_keccak_ways(state, operands, ways);                                                   \
    }                                                                                              \
    static inline void run_##id(void *state) {                                                     \
        permutation(state);                                                                        \
    }                                                                                              \
    static inline void store_##id(int32_t *output, const void *state) {                            \
        store_keccak_ways(output, state, ways);                                                    \
    }

static inline void load_keccak_ways(uint64_t *words, const int32_t *operands, size_t ways) {
    for (size_t way = 0; way < ways; way++) {
        for (size_t i = 0; i < KECCAK_WORDS; i++) {
            operands = kernel_load_bytes(words + i * KECCAK_WAYS + way, operands, 8);
        }
    }
}

static inline void store_keccak_ways(int32_t *output, const uint64_t *words, size_t ways) {
    for (size_t way = 0; way < ways; way++) {
        for (size_t i = 0; i < KECCAK_WORDS; i++) {
            output = kernel_store_bytes(output, words + i * KECCAK_WAYS + way, 8);
        }
    }
}

#define DIGITS_OF(number) #number
#define KECCAK_WIDE_KERNEL(id, ways)                                                               \
    KECCAK_KERNEL("keccak_x" DIGITS_OF(ways), id, keccak_wide_state, ways)

KECCAK_ON_WAYS(keccak_wide, keccak_f1600_wide, KECCAK_WAYS)
#endif

/* The hashing floor takes its costs from these, and each width from its name. */
#ifdef KECCAK_HALF
KECCAK_ON_WAYS(keccak_half, KECCAK_HALF, KECCAK_HALF_WAYS)
#define KECCAK_KERNELS                                                                             \
    KECCAK_KERNEL("keccak", keccak, keccak_state, 1),                                              \
        KECCAK_WIDE_KERNEL(keccak_half, KECCAK_HALF_WAYS),                                         \
        KECCAK_WIDE_KERNEL(keccak_wide, KECCAK_WAYS)
#elif KECCAK_WAYS > 1
#define KECCAK_KERNELS                                                                             \
    KECCAK_KERNEL("keccak", keccak, keccak_state, 1), KECCAK_WIDE_KERNEL(keccak_wide, KECCAK_WAYS)
#else
#define KECCAK_KERNELS KECCAK_KERNEL("keccak", keccak, keccak_state, 1)
#endif

#endif
