/* One kernel, the sum of eight values, whose planted faults show only at the ends of its range. */
#include "common/kernels.h"

#include "faults.h"

enum { COUNT = 8, LIMIT = 4096, MODULUS = 97 };

static void load(void *state, const int32_t *operands) {
    kernel_load_int16(state, operands, COUNT);
}

static void run(void *state) {
    int16_t *values = state;
    int32_t sum = 0;
    for (int i = 0; i < COUNT; i++) {
        sum += values[i];
    }
    if (PLANTED(KERNEL_OVERFLOWS_INT)) {
        const volatile int32_t scaled = sum * 65536; /* the planted product */
        (void)scaled;
    }
    sum = PLANTED(KERNEL_OVERFLOWS) ? (int16_t)sum : sum;
    values[0] = (int16_t)(PLANTED(KERNEL_LEAVES_RANGE) && sum == 0 ? MODULUS : sum % MODULUS);
}

static void store(int32_t *output, const void *state) {
    kernel_store_int16(output, state, 1);
}

static const kembench_kernel KERNELS[] = {
    {"sum",
     COUNT * sizeof(int16_t),
     {{COUNT, 0, LIMIT}},
     {1, 0, MODULUS - 1},
     MODULUS,
     load,
     run,
     PLANTED(KERNEL_INCOMPLETE) ? 0 : store},
};

KEMBENCH_EXPORT_KERNELS(KERNELS);
