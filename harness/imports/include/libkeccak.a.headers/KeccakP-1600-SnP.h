/* XKCP's access to one Keccak state of 200 bytes, on kembench's permutation. */
#ifndef KEMBENCH_XKCP_SNP_H
#define KEMBENCH_XKCP_SNP_H

#include "../kembench_sponge.h"

#define KeccakP1600_stateSizeInBytes 200
#define KeccakP1600_stateAlignment 8

#define KeccakP1600_StaticInitialize() ((void)0)
#define KeccakP1600_Initialize(state) memset(state, 0, 200)
#define KeccakP1600_AddByte(state, byte, at) (((uint8_t *)(state))[at] ^= (byte))
#define KeccakP1600_OverwriteBytes(state, in, at, length)                                          \
    memcpy((uint8_t *)(state) + (at), in, length)
#define KeccakP1600_ExtractBytes(state, out, at, length)                                           \
    memcpy(out, (const uint8_t *)(state) + (at), length)

static inline void KeccakP1600_AddBytes(void *state, const uint8_t *in, size_t at, size_t length) {
    for (size_t i = 0; i < length; i++) {
        KeccakP1600_AddByte(state, in[i], at + i);
    }
}

/* Through a copy, as their state has no room for our scratch words. */
static inline void KeccakP1600_Permute_24rounds(void *state) {
    kembench_sponge copy;
    memcpy(copy.words, state, 200);
    kembench_permute(copy.words);
    memcpy(state, copy.words, 200);
}

#endif
