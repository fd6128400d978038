/* The Keccak permutations. Schemes hash through keccak.h; these are for sponges and kernels. */
#ifndef KEMBENCH_KECCAK_F1600_H
#define KEMBENCH_KECCAK_F1600_H

#include <stdalign.h>
#include <stdint.h>

enum { KECCAK_WORDS = 25 };

/* The state is the first 25 words. The rest is scratch, held here so that one wipe clears both. */
typedef struct {
    uint64_t words[2 * KECCAK_WORDS];
} keccak_state;

/* Four states, interleaved: word i of way w is words[4i + w]. */
typedef struct {
    alignas(32) uint64_t words[2 * KECCAK_WORDS * 4];
} keccak_state_x4;

/* Eight, likewise. */
typedef struct {
    alignas(64) uint64_t words[2 * KECCAK_WORDS * 8];
} keccak_state_x8;

/* Two, likewise. */
typedef struct {
    alignas(16) uint64_t words[2 * KECCAK_WORDS * 2];
} keccak_state_x2;

void keccak_f1600(keccak_state *state);
void keccak_f1600_x2(keccak_state_x2 *state);      /* neon-sha3 only */
void keccak_f1600_x4(keccak_state_x4 *state);      /* AVX2 and NEON only */
void keccak_f1600_x8(keccak_state_x8 *state);      /* AVX-512 only */
void keccak_f1600_half_x8(keccak_state_x8 *state); /* likewise; ways 0 to 3 alone */

#endif
