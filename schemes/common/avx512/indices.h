/* The positions of a 512-bit register's elements. C's operators apply to them, so the control of a
 * shuffle can be written as its formula, which the compiler folds into a constant. */
#ifndef KEMBENCH_AVX512_INDICES_H
#define KEMBENCH_AVX512_INDICES_H

#include <stdint.h>

#include "common/compiler.h"
#include "common/repeat.h"

typedef uint8_t byte_vector __attribute__((vector_size(64)));
typedef uint16_t word_vector __attribute__((vector_size(64)));
typedef uint32_t dword_vector __attribute__((vector_size(64)));

#define POSITION(i) (i)

static ALWAYS_INLINE byte_vector byte_index(void) {
    const byte_vector positions = {REPEAT_64(POSITION, 0)};
    return positions;
}

static ALWAYS_INLINE word_vector word_index(void) {
    const word_vector positions = {REPEAT_32(POSITION, 0)};
    return positions;
}

static ALWAYS_INLINE dword_vector dword_index(void) {
    const dword_vector positions = {REPEAT_16(POSITION, 0)};
    return positions;
}

#undef POSITION

#endif
