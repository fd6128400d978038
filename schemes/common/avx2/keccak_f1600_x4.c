/* Four permutations at once, one in each 64-bit element of a vector. */
#include <immintrin.h>

#include "common/compiler.h"
#include "common/keccak_f1600.h"

typedef uint64_t lane __attribute__((vector_size(32), may_alias));

static ALWAYS_INLINE lane rotate_bytes(lane x, uint64_t order) {
    const uint64_t upper = order + 0x0808080808080808;
    return (lane)_mm256_shuffle_epi8((__m256i)x, (__m256i)(lane){order, upper, order, upper});
}

/* AVX2 has no rotation, and fewer ports for shifts than for additions and shuffles. */
static ALWAYS_INLINE lane rotate(lane x, int n) {
    switch (n) {
    case 1:
        return (x + x) | (x >> 63);
    case 8:
        return rotate_bytes(x, 0x0605040302010007);
    case 56:
        return rotate_bytes(x, 0x0007060504030201);
    default:
        return (x << n) | (x >> (64 - n));
    }
}

#define ROTATE(x, n) rotate(x, n)
#define SPLAT(word) ((lane)_mm256_set1_epi64x((long long)(word)))
#define KEEP_IN_REGISTERS(c)

#include "common/keccak_rounds.h"

NEVER_INLINE void keccak_f1600_x4(keccak_state_x4 *state) {
    keccak_rounds((lane *)state->words);
}
