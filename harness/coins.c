#include "coins.h"

#include <string.h>

#include "common/loader.h"
#include "support.h"

enum { CAPACITY = 1 << 16, WORD = sizeof(uint64_t) };

static _Alignas(64) uint8_t buffer[CAPACITY];
static uint64_t generator;
static size_t ready;
static size_t used;
static uint64_t drawn;
static uint64_t most_drawn;

static void generate(uint64_t wanted) {
    used = 0;
    for (ready = 0; ready < wanted && ready < CAPACITY; ready += WORD) {
        const uint64_t word = next_random(&generator);
        memcpy(buffer + ready, &word, WORD);
    }
}

void coins_seed(uint64_t seed) {
    most_drawn = drawn > most_drawn ? drawn : most_drawn;
    drawn = 0;
    generator = next_random(&seed);
    generate(most_drawn);
}

uint64_t coins_drawn(void) {
    return drawn;
}

int randombytes(uint8_t *out, size_t length) {
    drawn += length;
    while (length > 0) {
        if (used == ready) {
            generate(length);
        }
        const size_t part = length < ready - used ? length : ready - used;
        memcpy(out, buffer + used, part);
        used += part;
        out += part;
        length -= part;
    }
    return 0;
}

void crypto_declassify(const void *value, unsigned long long length) {
    (void)value;
    (void)length;
}
