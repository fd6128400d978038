/* The Salsa20 parts of SUPERCOP's checksums, which are too slow in Python.
 *
 * checksum draws N      prints the first N results of myrandom().
 * checksum absorb FILE  absorbs each string of FILE (a 32-bit length, then the bytes), and prints
 *                       the checksum after each. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/bytes.h"
#include "support.h"

enum { KEY = 32, INPUT = 16, BLOCK = 64 };

static uint32_t rotate(uint32_t x, int n) {
    return x << n | x >> (32 - n);
}

static void quarter_round(uint32_t x[16], int a, int b, int c, int d) {
    x[b] ^= rotate(x[a] + x[d], 7);
    x[c] ^= rotate(x[b] + x[a], 9);
    x[d] ^= rotate(x[c] + x[b], 13);
    x[a] ^= rotate(x[d] + x[c], 18);
}

/* The first KEY bytes of a Salsa20 block; `out` may be `key`. */
static void salsa20(uint8_t out[KEY], const uint8_t key[KEY], const uint8_t input[INPUT]) {
    uint32_t start[16];
    uint32_t x[16];
    for (size_t i = 0; i < 4; i++) {
        memcpy(&start[5 * i], &"expand 32-byte k"[4 * i], 4);
    }
    memcpy(&start[1], key, 16);
    memcpy(&start[6], input, 16);
    memcpy(&start[11], key + 16, 16);
    memcpy(x, start, BLOCK);
    for (int round = 0; round < 20; round += 2) {
        for (int i = 0; i < 4; i++) { /* columns, each from its diagonal element down */
            quarter_round(x, 5 * i, (5 * i + 4) % 16, (5 * i + 8) % 16, (5 * i + 12) % 16);
        }
        for (int i = 0; i < 4; i++) { /* rows */
            quarter_round(x, 5 * i, 4 * i + (i + 1) % 4, 4 * i + (i + 2) % 4, 4 * i + (i + 3) % 4);
        }
    }
    for (int i = 0; i < 16; i++) {
        x[i] += start[i];
    }
    memcpy(out, x, KEY);
}

static void print_draws(uint64_t count) {
    for (uint64_t n = 0; n < count; n++) {
        uint8_t input[INPUT] = {0};
        uint8_t block[KEY];
        store_le64(input, n);
        salsa20(block, (const uint8_t *)"generate inputs for test vectors", input);
        printf("%" PRIu64 "\n", load_le64(block));
    }
}

static void absorb(uint8_t state[KEY], const uint8_t *bytes, size_t length) {
    uint8_t last[INPUT] = {0};
    for (; length >= INPUT; length -= INPUT, bytes += INPUT) {
        salsa20(state, state, bytes);
    }
    memcpy(last, bytes, length);
    last[length] = 1;
    state[0] ^= 1;
    salsa20(state, state, last);
}

static void print_checksums(FILE *strings) {
    uint8_t state[KEY] = {0};
    uint32_t length;
    while (fread(&length, sizeof length, 1, strings) == 1) {
        uint8_t *bytes = allocate(length);
        if (fread(bytes, 1, length, strings) != length) {
            die("a string was cut short");
        }
        absorb(state, bytes, length);
        free(bytes);
        for (int i = 0; i < KEY; i++) {
            printf("%02x", state[i]);
        }
        putchar('\n');
        fflush(stdout); /* the driver waits for it */
    }
}

int main(int argc, char **argv) {
    (void)argc;
    arguments args = {argv + 1};
    if (strcmp(take_text(&args), "draws") == 0) {
        print_draws(take_number(&args));
    } else {
        print_checksums(open_file(take_text(&args), "rb"));
    }
    return 0;
}
