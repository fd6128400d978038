/* checksum: the Salsa20 parts of SUPERCOP's checksums, which are too slow in Python.
 *
 * A request on standard input is three 32-bit words: its kind, a length, and a number. ABSORB is
 * followed by that many bytes, and answered with the checksum so far. TEST_DATA and CANARY are
 * answered with that many bytes of the stream of that number. */
#include <stdlib.h>
#include <string.h>

#include "common/bytes.h"
#include "support.h"

enum { KEY = 32, INPUT = 16, BLOCK = 64 };
enum { ABSORB, TEST_DATA, CANARY };

static uint32_t rotate(uint32_t x, int n) {
    return x << n | x >> (32 - n);
}

static void quarter_round(uint32_t x[16], int a, int b, int c, int d) {
    x[b] ^= rotate(x[a] + x[d], 7);
    x[c] ^= rotate(x[b] + x[a], 9);
    x[d] ^= rotate(x[c] + x[b], 13);
    x[a] ^= rotate(x[d] + x[c], 18);
}

/* `out` may be `key`. */
static void salsa20(uint8_t out[BLOCK], const uint8_t key[KEY], const uint8_t input[INPUT]) {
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
    memcpy(out, x, BLOCK);
}

static void write_stream(const char *key, uint64_t number, size_t length) {
    uint8_t input[INPUT];
    uint8_t block[BLOCK];
    store_le64(input, number);
    for (size_t at = 0; at < length; at += BLOCK) {
        store_le64(input + 8, at / BLOCK);
        salsa20(block, (const uint8_t *)key, input);
        fwrite(block, 1, length - at < BLOCK ? length - at : BLOCK, stdout);
    }
}

static void absorb(uint8_t state[BLOCK], const uint8_t *bytes, size_t length) {
    uint8_t last[INPUT] = {0};
    for (; length >= INPUT; length -= INPUT, bytes += INPUT) {
        salsa20(state, state, bytes);
    }
    memcpy(last, bytes, length);
    last[length] = 1;
    state[0] ^= 1;
    salsa20(state, state, last);
}

static void absorb_input(uint8_t state[BLOCK], size_t length) {
    uint8_t *bytes = allocate(length);
    if (fread(bytes, 1, length, stdin) != length) {
        die("a string was cut short");
    }
    absorb(state, bytes, length);
    free(bytes);
    fwrite(state, 1, KEY, stdout);
}

int main(void) {
    uint8_t state[BLOCK] = {0};
    struct {
        uint32_t kind, length, number;
    } request;
    while (fread(&request, sizeof request, 1, stdin) == 1) {
        if (request.kind == ABSORB) {
            absorb_input(state, request.length);
        } else if (request.kind == TEST_DATA) {
            write_stream("generate inputs for test vectors", request.number, request.length);
        } else {
            write_stream("generate pad to catch overwrites", request.number, request.length);
        }
        fflush(stdout); /* the driver waits for it */
    }
    return 0;
}
