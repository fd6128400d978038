/* Nibbles, and tables that they index. */
#ifndef CTRU_NEON_NIBBLES_H
#define CTRU_NEON_NIBBLES_H

#include "common/simd/neon.h"

#include "common/repeat.h"
#include "rows.h"

/* f of each nibble, as a signed byte. The table is in a register, so no address depends on data. */
#define NIBBLE_TABLE(f) ((int8x16_t){REPEAT_16(f, 0)})

/* The entries of the 32 nibbles of 16 bytes, low nibble first. */
static ALWAYS_INLINE int8x16x2_t look_up_nibbles(int8x16_t table, const uint8_t *in) {
    const uint8x16_t bytes = vld1q_u8(in);
    return vzipq_s8(vqtbl1q_s8(table, bytes & 15), vqtbl1q_s8(table, bytes >> 4));
}

/* A coefficient from each of n nibbles. */
static ALWAYS_INLINE void poly_from_nibbles(poly *a, int8x16_t table, const uint8_t *in) {
    for (int i = 0; i < VECTORS; i += 4) {
        const int8x16x2_t entries = look_up_nibbles(table, in + 4 * i);
        UNROLL
        for (int j = 0; j < 2; j++) {
            WRITE(a)[i + 2 * j] = vmovl_s8(vget_low_s8(entries.val[j]));
            WRITE(a)[i + 2 * j + 1] = vmovl_high_s8(entries.val[j]);
        }
    }
}

#endif
