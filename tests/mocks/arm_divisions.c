/* Probes the divisions that a file lists, and runs each function of test_arm_divisions.py with
 * one byte of one register set at a time. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "../../ctcheck/divisions.h"
#include "../../harness/support.h"

enum { MOST_FUNCTIONS = 32 };

/* v0 to v31, x0 to x30, and the flags */
typedef struct {
    _Alignas(16) uint8_t bytes[32 * 16 + 32 * 8];
} registers;

extern void (*const functions[])(registers *);

static registers after_random_start(size_t function) {
    registers r;
    uint64_t state = function;
    for (size_t i = 0; i < sizeof r.bytes; i++) {
        r.bytes[i] = (uint8_t)next_random(&state);
    }
    functions[function](&r);
    return r;
}

int main(int argc, char **argv) {
    (void)argc;
    static registers unprobed[MOST_FUNCTIONS];
    for (size_t f = 0; functions[f] != NULL; f++) {
        unprobed[f] = after_random_start(f);
    }
    divisions_reserve();
    divisions_probe(argv[1]);
    for (size_t f = 0; functions[f] != NULL; f++) {
        for (size_t i = 0; i < sizeof(registers); i++) {
            registers one = {0};
            registers none = {0};
            one.bytes[i] = 1;
            functions[f](&one);
            functions[f](&none); /* a later, public division must not hide it */
            printf("byte %zu ", i);
            divisions_report();
            putchar('\n');
        }
    }
    for (size_t f = 0; functions[f] != NULL; f++) {
        if (memcmp(after_random_start(f).bytes, unprobed[f].bytes, sizeof(registers)) != 0) {
            die("the probe of function %zu changes a register", f);
        }
    }
    return 0;
}
