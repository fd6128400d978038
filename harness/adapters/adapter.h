/* For the adapters that kembench/build/adapter_source.py writes. */
#ifndef KEMBENCH_ADAPTER_H
#define KEMBENCH_ADAPTER_H

#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "common/ct.h"
#include "common/loader.h"
#include "prepared.h"

/* Pointers, lengths and handles are all passed alike, on x86-64 and on 64-bit Arm. */
typedef uintptr_t word;
typedef unsigned char byte;

#define INLINE static inline __attribute__((always_inline))

/* Stores the function's address in `pointer`; ISO C has no cast for that. */
static inline bool look_up(void *pointer, void *library, const char *name) {
    void *address = dlsym(library, name);
    memcpy(pointer, (const void *)&address, sizeof address);
    return address != NULL;
}

#define LOOK_UP(pointer, name)                                                                     \
    if (!look_up((void *)&(pointer), library, name)) {                                             \
        return "the library does not export " name;                                                \
    }

/* Every caller of the library must test this status to go on, so it is public. */
INLINE bool failed(int *status) {
    crypto_declassify(status, sizeof *status);
    return *status != 0;
}

#endif
