/* Little-endian bit fields of a compile-time width d <= 14, a vector at a time. Eight fields fill d
 * bytes. No access leaves the `size` bytes of the string, which must be at least 16. Callers unroll
 * their loops, so that the tests on `at` fold away. */
#ifndef KEMBENCH_NEON_FIELDS_H
#define KEMBENCH_NEON_FIELDS_H

#include <arm_neon.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "common/compiler.h"
#include "common/repeat.h"

enum { MAX_FIELD_BITS = 14, FIELDS_NO_BYTE = 0x80 /* tbl gives zero for this index */ };

/* Field i starts at this bit of this byte. */
#define FIELD_BYTE(i) ((i) * d >> 3)
#define FIELD_SHIFT(i) (int16_t)((i) * d & 7)

/* Whether some field reaches into a third byte. */
static ALWAYS_INLINE bool fields_straddle(int d) {
    return d == 11 || d > 12;
}

/* The eight fields that start at byte `at`. */
static ALWAYS_INLINE int16x8_t fields_unpack_vector(const uint8_t *in, int at, int size, int d) {
    const int skipped = at + 16 <= size ? 0 : at + 16 - size;
    const uint8x16_t bytes = vld1q_u8(in + at - skipped);
#define FIRST_TWO(j) (uint8_t)(skipped + FIELD_BYTE((j) >> 1) + ((j) & 1))
#define THIRD(j) (uint8_t)((j) & 1 ? FIELDS_NO_BYTE : skipped + FIELD_BYTE((j) >> 1) + 2)
    const uint8x16_t first_two = {REPEAT_16(FIRST_TWO, 0)};
    const uint8x16_t third = {REPEAT_16(THIRD, 0)};
#undef FIRST_TWO
#undef THIRD
    const int16x8_t shifts = {REPEAT_8(FIELD_SHIFT, 0)};
    uint16x8_t x = (uint16x8_t)vqtbl1q_u8(bytes, first_two);
    if (d != 8) {
        x = vshlq_u16(x, -shifts);
    }
    if (fields_straddle(d)) {
        x |= vshlq_u16((uint16x8_t)vqtbl1q_u8(bytes, third), vdupq_n_s16(16) - shifts);
    }
    return (int16x8_t)(x & vdupq_n_u16((uint16_t)((1 << d) - 1)));
}

/* Byte j of the string holds parts of at most two fields of d >= 8 bits: that of its first bit, and
 * one that starts within it. With each field shifted to its place in a window of three bytes, these
 * give the indices of the parts: among the windows' first two bytes, or among their third ones. */

static ALWAYS_INLINE uint8_t fields_first_part(int j, int d, bool third) {
    const int field = 8 * j / d;
    const int part = j - FIELD_BYTE(field);
    if (field >= 8 || third != (part == 2)) {
        return FIELDS_NO_BYTE;
    }
    return (uint8_t)(2 * field + (part & 1));
}

static ALWAYS_INLINE uint8_t fields_second_part(int j, int d) {
    const int field = 8 * j / d + 1;
    return (uint8_t)(field < 8 && FIELD_BYTE(field) == j ? 2 * field : FIELDS_NO_BYTE);
}

/* The bytes of eight fields, for d >= 8. */
static ALWAYS_INLINE uint8x16_t fields_bytes(uint16x8_t x, int d) {
    if (d == 8) {
        return vuzp1q_u8((uint8x16_t)x, (uint8x16_t)x);
    }
#define FIRST(j) fields_first_part(j, d, false)
#define SECOND(j) fields_second_part(j, d)
#define THIRD(j) fields_first_part(j, d, true)
    const uint8x16_t first = {REPEAT_16(FIRST, 0)};
    const uint8x16_t second = {REPEAT_16(SECOND, 0)};
    const uint8x16_t third = {REPEAT_16(THIRD, 0)};
#undef FIRST
#undef SECOND
#undef THIRD
    const int16x8_t shifts = {REPEAT_8(FIELD_SHIFT, 0)};
    const uint8x16_t windows = (uint8x16_t)vshlq_u16(x, shifts);
    uint8x16_t bytes = vqtbl1q_u8(windows, first) | vqtbl1q_u8(windows, second);
    if (fields_straddle(d)) {
        bytes |= vqtbl1q_u8((uint8x16_t)vshlq_u16(x, shifts - vdupq_n_s16(16)), third);
    }
    return bytes;
}

/* Joins neighbours of d < 8 bits into half as many fields of 2d bits. */
static ALWAYS_INLINE uint16x8_t fields_join(uint16x8_t x, int d) {
    const uint32x4_t pairs = (uint32x4_t)x + ((uint32x4_t)x >> (uint32_t)(16 - d));
    return vuzp1q_u16((uint16x8_t)pairs, (uint16x8_t)pairs);
}

/* Writes eight values below 2^d at byte `at`. It clobbers later bytes, so pack front to back. */
static ALWAYS_INLINE void fields_pack_vector(uint8_t *out, int at, int size, int d,
                                             int16x8_t values) {
    uint16x8_t x = (uint16x8_t)values;
    int width = d;
    UNROLL
    for (int joins = 0; joins < 3; joins++) {
        if (width < 8) {
            x = fields_join(x, width);
            width *= 2;
        }
    }
    const uint8x16_t bytes = fields_bytes(x, width);
    if (d > 8 && at + 16 <= size) {
        vst1q_u8(out + at, bytes);
    } else if (d <= 8 && at + 8 <= size) {
        vst1_u8(out + at, vget_low_u8(bytes));
    } else {
        memcpy(out + at, &bytes, (size_t)d);
    }
}

#undef FIELD_BYTE
#undef FIELD_SHIFT

#endif
