/* Keccak-f[1600] (FIPS 202, section 3.3), written once for any lane type. The includer defines
 * `lane`, which supports ^ & ~; ROTATE(x, n) for 0 < n < 64; SPLAT(word), a lane of that word;
 * and KEEP_IN_REGISTERS(lanes), assembly operands for five lanes, or nothing. */
#ifndef KEMBENCH_KECCAK_ROUNDS_H
#define KEMBENCH_KECCAK_ROUNDS_H

#include <stdint.h>

#include "common/compiler.h"
#include "common/keccak_constants.h"

#define AS_IT_IS(constant) constant
static const uint64_t ROUND_CONSTANTS[24] = {KECCAK_ROUND_CONSTANTS(AS_IT_IS)};

/* Lane (x, y) after theta and rho; r is its offset in Table 2 of FIPS 202. */
#define THETA_RHO(x, y, r) ROTATE(in[(x) + 5 * (y)] ^ d##x, r)

/* Writes a row, and leaves a copy in `last`. */
static ALWAYS_INLINE void keccak_chi(lane *row, lane last[5], lane iota, lane b0, lane b1, lane b2,
                                     lane b3, lane b4) {
    row[0] = last[0] = b0 ^ (~b1 & b2) ^ iota;
    row[1] = last[1] = b1 ^ (~b2 & b3);
    row[2] = last[2] = b2 ^ (~b3 & b4);
    row[3] = last[3] = b3 ^ (~b4 & b0);
    row[4] = last[4] = b4 ^ (~b0 & b1);
    /* With 16 registers, a compiler that interleaves rows spills; this keeps them apart. */
    __asm__ volatile("" : : : "memory");
}

/* `last` holds the last row of `in` on entry, and of `out` on return. The other rows reach the
 * column parities from memory: summing them as they are made would take five more registers. */
static ALWAYS_INLINE void keccak_round(lane out[25], const lane in[25], lane last[5], lane iota) {
    const lane none = {0};
    lane parity[5] = {last[0], last[1], last[2], last[3], last[4]};
    UNROLL
    for (int y = 0; y < 4; y++) {
        UNROLL
        for (int x = 0; x < 5; x++) {
            parity[x] ^= in[x + 5 * y];
        }
        __asm__ volatile("" : KEEP_IN_REGISTERS(parity));
    }
    const lane d0 = parity[4] ^ ROTATE(parity[1], 1);
    const lane d1 = parity[0] ^ ROTATE(parity[2], 1);
    const lane d2 = parity[1] ^ ROTATE(parity[3], 1);
    const lane d3 = parity[2] ^ ROTATE(parity[4], 1);
    const lane d4 = parity[3] ^ ROTATE(parity[0], 1);
    __asm__ volatile("" : : : "memory"); /* or the lanes just read would be kept, and spilt */

    /* pi sends lane (x, y) to (y, 2x + 3y). */
    keccak_chi(out, last, iota, in[0] ^ d0, THETA_RHO(1, 1, 44), THETA_RHO(2, 2, 43),
               THETA_RHO(3, 3, 21), THETA_RHO(4, 4, 14));
    keccak_chi(out + 5, last, none, THETA_RHO(3, 0, 28), THETA_RHO(4, 1, 20), THETA_RHO(0, 2, 3),
               THETA_RHO(1, 3, 45), THETA_RHO(2, 4, 61));
    keccak_chi(out + 10, last, none, THETA_RHO(1, 0, 1), THETA_RHO(2, 1, 6), THETA_RHO(3, 2, 25),
               THETA_RHO(4, 3, 8), THETA_RHO(0, 4, 18));
    keccak_chi(out + 15, last, none, THETA_RHO(4, 0, 27), THETA_RHO(0, 1, 36), THETA_RHO(1, 2, 10),
               THETA_RHO(2, 3, 15), THETA_RHO(3, 4, 56));
    keccak_chi(out + 20, last, none, THETA_RHO(2, 0, 62), THETA_RHO(3, 1, 55), THETA_RHO(4, 2, 39),
               THETA_RHO(0, 3, 41), THETA_RHO(1, 4, 2));
}

/* Rounds go back and forth between the state and the scratch lanes after it. */
static ALWAYS_INLINE void keccak_rounds(lane state[50]) {
    lane last[5] = {state[20], state[21], state[22], state[23], state[24]};
    for (int round = 0; round < 24; round += 2) {
        keccak_round(state + 25, state, last, SPLAT(ROUND_CONSTANTS[round]));
        keccak_round(state, state + 25, last, SPLAT(ROUND_CONSTANTS[round + 1]));
    }
}

#endif
