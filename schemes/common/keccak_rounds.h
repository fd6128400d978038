/* Keccak-f[1600] (FIPS 202, section 3.3), written once for any lane type. The includer defines
 * `lane`, which supports ^ & ~; ROTATE(x, n) for 0 < n < 64; SPLAT(word), a lane of that word;
 * and KEEP_IN_REGISTERS(lanes), assembly operands for five lanes, or nothing. */
#ifndef KEMBENCH_KECCAK_ROUNDS_H
#define KEMBENCH_KECCAK_ROUNDS_H

#include <stdint.h>

#include "common/compiler.h"

/* Bit 2^j - 1 of entry i is rc(j + 7i), Algorithm 5. */
static const uint64_t ROUND_CONSTANTS[24] = {
    0x0000000000000001, 0x0000000000008082, 0x800000000000808a, 0x8000000080008000,
    0x000000000000808b, 0x0000000080000001, 0x8000000080008081, 0x8000000000008009,
    0x000000000000008a, 0x0000000000000088, 0x0000000080008009, 0x000000008000000a,
    0x000000008000808b, 0x800000000000008b, 0x8000000000008089, 0x8000000000008003,
    0x8000000000008002, 0x8000000000000080, 0x000000000000800a, 0x800000008000000a,
    0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008,
};

/* Lane (x, y) after theta and rho; r is its offset in Table 2 of FIPS 202. */
#define THETA_RHO(x, y, r) ROTATE(in[(x) + 5 * (y)] ^ d##x, r)

/* Writes row y, and adds it to the column parities that the next round needs. */
static ALWAYS_INLINE void keccak_chi(lane *row, lane parity[5], lane iota, lane b0, lane b1,
                                     lane b2, lane b3, lane b4) {
    parity[0] ^= row[0] = b0 ^ (~b1 & b2) ^ iota;
    parity[1] ^= row[1] = b1 ^ (~b2 & b3);
    parity[2] ^= row[2] = b2 ^ (~b3 & b4);
    parity[3] ^= row[3] = b3 ^ (~b4 & b0);
    parity[4] ^= row[4] = b4 ^ (~b0 & b1);
    /* With 16 registers, a compiler that interleaves rows spills; this keeps them apart. */
    __asm__ volatile("" : KEEP_IN_REGISTERS(parity) : : "memory");
}

/* `parity` holds the column parities of `in` on entry, and of `out` on return. */
static ALWAYS_INLINE void keccak_round(lane out[25], const lane in[25], lane parity[5], lane iota) {
    const lane none = {0};
    const lane d0 = parity[4] ^ ROTATE(parity[1], 1);
    const lane d1 = parity[0] ^ ROTATE(parity[2], 1);
    const lane d2 = parity[1] ^ ROTATE(parity[3], 1);
    const lane d3 = parity[2] ^ ROTATE(parity[4], 1);
    const lane d4 = parity[3] ^ ROTATE(parity[0], 1);
    parity[0] = parity[1] = parity[2] = parity[3] = parity[4] = none;

    /* pi sends lane (x, y) to (y, 2x + 3y). */
    keccak_chi(out, parity, iota, in[0] ^ d0, THETA_RHO(1, 1, 44), THETA_RHO(2, 2, 43),
               THETA_RHO(3, 3, 21), THETA_RHO(4, 4, 14));
    keccak_chi(out + 5, parity, none, THETA_RHO(3, 0, 28), THETA_RHO(4, 1, 20), THETA_RHO(0, 2, 3),
               THETA_RHO(1, 3, 45), THETA_RHO(2, 4, 61));
    keccak_chi(out + 10, parity, none, THETA_RHO(1, 0, 1), THETA_RHO(2, 1, 6), THETA_RHO(3, 2, 25),
               THETA_RHO(4, 3, 8), THETA_RHO(0, 4, 18));
    keccak_chi(out + 15, parity, none, THETA_RHO(4, 0, 27), THETA_RHO(0, 1, 36),
               THETA_RHO(1, 2, 10), THETA_RHO(2, 3, 15), THETA_RHO(3, 4, 56));
    keccak_chi(out + 20, parity, none, THETA_RHO(2, 0, 62), THETA_RHO(3, 1, 55),
               THETA_RHO(4, 2, 39), THETA_RHO(0, 3, 41), THETA_RHO(1, 4, 2));
}

/* Rounds go back and forth between the state and the scratch lanes after it. */
static ALWAYS_INLINE void keccak_rounds(lane state[50]) {
    lane parity[5];
    UNROLL
    for (int x = 0; x < 5; x++) {
        parity[x] = state[x] ^ state[x + 5] ^ state[x + 10] ^ state[x + 15] ^ state[x + 20];
    }
    for (int round = 0; round < 24; round += 2) {
        keccak_round(state + 25, state, parity, SPLAT(ROUND_CONSTANTS[round]));
        keccak_round(state, state + 25, parity, SPLAT(ROUND_CONSTANTS[round + 1]));
    }
}

#endif
