/* NTTRU's fields, for vectors that are no wider than a row. codec.h has the format, and the
 * contracts of the last four functions. */
#ifndef CTRU_PKE_COLUMNS_H
#define CTRU_PKE_COLUMNS_H

#include <string.h>

#include "codec.h"
#include "rows.h"

/* Blocks of so many rows end on whole words. */
enum { COLUMNS = 16 / LANES, RESIDUE_ROWS = 16, MESSAGE_ROWS = 8 };

static ALWAYS_INLINE size_t word_offset(int word, int column) {
    return (size_t)(word * COLUMNS + column) * sizeof(lanes);
}

/* Values must lie in [0, 2^d). */
static ALWAYS_INLINE void pack(uint8_t *out, const poly *a, int count, int d) {
    for (int at = 0; at < VECTORS; at += count * COLUMNS, out += 2 * count * d) {
        for (int column = 0; column < COLUMNS; column++) {
            lanes word = splat(0);
            UNROLL
            for (int i = 0; i < count; i++) {
                const lanes value = READ(a)[at + i * COLUMNS + column];
                const int shift = d * i & 15;
                word = lanes_xor(word, lanes_shift_left(value, shift));
                if (shift + d >= 16) {
                    memcpy(out + word_offset(d * i >> 4, column), &word, sizeof word);
                    word = lanes_shift_right(value, 16 - shift);
                }
            }
        }
    }
}

static ALWAYS_INLINE void unpack(poly *a, const uint8_t *in, int count, int d) {
    for (int at = 0; at < VECTORS; at += count * COLUMNS, in += 2 * count * d) {
        for (int column = 0; column < COLUMNS; column++) {
            UNROLL
            for (int i = 0; i < count; i++) {
                const int shift = d * i & 15;
                lanes word;
                memcpy(&word, in + word_offset(d * i >> 4, column), sizeof word);
                lanes value = lanes_shift_right(word, shift);
                if (shift + d > 16) {
                    memcpy(&word, in + word_offset((d * i >> 4) + 1, column), sizeof word);
                    value = lanes_xor(value, lanes_shift_left(word, 16 - shift));
                }
                WRITE(a)[at + i * COLUMNS + column] = lanes_and(value, splat((1 << d) - 1));
            }
        }
    }
}

static void poly_pack_residues(uint8_t out[PK_BYTES], const poly *a, poly *scratch) {
    poly_to_wire_order(scratch, a);
    pack(out, scratch, RESIDUE_ROWS, Q_BITS);
}

static void poly_unpack_residues(poly *a, const uint8_t in[PK_BYTES], poly *scratch) {
    unpack(scratch, in, RESIDUE_ROWS, Q_BITS);
    poly_from_wire_order(a, scratch);
}

static ALWAYS_INLINE void poly_pack_message(uint8_t out[MESSAGE_BYTES], const poly *a) {
    pack(out, a, MESSAGE_ROWS, 2);
}

static ALWAYS_INLINE void poly_unpack_message(poly *a, const uint8_t in[MESSAGE_BYTES]) {
    unpack(a, in, MESSAGE_ROWS, 2);
}

#endif
