#include "published.h"

#include <string.h>

#include "blocks.h"

static const uint8_t **windows; /* a hash table, at most an eighth full */
static unsigned index_bits;

/* A random window fails with a chance of 2^-21. */
bool is_distinctive(const uint8_t *bytes) {
    size_t distinct = 0;
    for (size_t i = 0; i < WINDOW; i++) {
        distinct += memchr(bytes, bytes[i], i) == NULL;
    }
    return distinct > WINDOW / 2;
}

static const uint8_t **slot_of(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    size_t index = word * 0x9E3779B97F4A7C15ULL >> (64 - index_bits);
    while (windows[index] != NULL && memcmp(windows[index], bytes, WINDOW) != 0) {
        index = (index + 1) & (((size_t)1 << index_bits) - 1);
    }
    return &windows[index];
}

void publish(const uint8_t *pk, size_t length) {
    if (windows == NULL) {
        index_bits = 64 - (unsigned)__builtin_clzll(8 * length + 1);
        windows = (const uint8_t **)map_shared(sizeof *windows << index_bits);
    }
    memset((void *)windows, 0, sizeof *windows << index_bits);
    for (size_t i = 0; i + WINDOW <= length; i++) {
        if (is_distinctive(pk + i)) {
            *slot_of(pk + i) = pk + i;
        }
    }
}

const uint8_t *find_published(const uint8_t *bytes) {
    return *slot_of(bytes);
}
