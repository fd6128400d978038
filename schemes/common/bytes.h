/* Little-endian words at any alignment. */
#ifndef KEMBENCH_BYTES_H
#define KEMBENCH_BYTES_H

#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the schemes need a little-endian CPU");

static inline uint64_t load_le64(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static inline void store_le64(uint8_t *bytes, uint64_t word) {
    memcpy(bytes, &word, sizeof word);
}

#endif
