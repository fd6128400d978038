/* For test_arm_published.py: surveys a small key generation, and runs it from many depths of the
 * stack. It first makes its code anonymous, and prints the mappings. */
#include <alloca.h>
#include <string.h>

#include "../../ctcheck/anonymous_code.h"
#include "../../ctcheck/published.h"
#include "common/compiler.h"

enum { BYTES = 32, DEPTHS = 16 };

static uint8_t pk[BYTES];
static uint8_t sk[BYTES];

/* The breakpoint replaces its first instruction, without which the result is wrong. */
size_t stop_here(size_t key);
NEVER_INLINE size_t stop_here(size_t key) {
    return key + 1;
}

/* The frame holds a secret, the seed, another secret, and a half of the seed that a secret chose.
 */
static int keypair(size_t key) {
    _Alignas(8) uint8_t frame[4][BYTES] = {0};
    uint64_t state = key;
    for (size_t i = 0; i < 3 * (size_t)BYTES; i++) {
        frame[i / BYTES][i % BYTES] = (uint8_t)next_random(&state);
    }
    memcpy(frame[3], &frame[1][frame[0][0] & BYTES / 2], BYTES / 2);
    printf("frame %zu\n", (size_t)frame);
    if (stop_here(key) != key + 1) {
        die("the instruction under the breakpoint did not run once");
    }
    memcpy(pk, frame[1], BYTES);
    explicit_bzero(frame, sizeof frame);
    return 0;
}

static NEVER_INLINE void call_from(size_t depth) {
    const void *gap = alloca(16 * depth + 1);
    published_call(KEYPAIR, keypair, depth);
    __asm__ volatile("" : : "r"(gap) : "memory");
}

static void print_mappings(void) {
    FILE *mappings = open_file("/proc/self/maps", "r");
    for (int c = fgetc(mappings); c != EOF; c = fgetc(mappings)) {
        putchar(c);
    }
    fclose(mappings);
}

int main(int argc, char **argv) {
    (void)argc;
    make_code_anonymous();
    print_mappings();
    printf("next_random %zu\n", (size_t)next_random);

    const plugin subject = {.bytes = {[PK] = BYTES, [SK] = BYTES}};
    const buffers data = {{[PK] = pk, [SK] = sk}};
    bool determined[BYTES];
    published_survey(argv[1], keypair, NULL, DEPTHS, &subject, &data, determined);
    puts("surveyed");
    for (size_t depth = 0; depth < DEPTHS; depth++) {
        call_from(depth);
    }
    return 0;
}
