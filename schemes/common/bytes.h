/* Byte strings, and little-endian words at any alignment. */
#ifndef KEMBENCH_BYTES_H
#define KEMBENCH_BYTES_H

#include <stdint.h>
#include <string.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "the schemes need a little-endian CPU"
#endif

typedef struct {
    const uint8_t *bytes;
    size_t length;
} byte_span;

static inline uint64_t load_le64(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static inline void store_le64(uint8_t *bytes, uint64_t word) {
    memcpy(bytes, &word, sizeof word);
}

#endif
