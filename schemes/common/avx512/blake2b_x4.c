#include "common/avx512/blake2b_x4.h"

#define ROTATE_RIGHT(x, n) ((lane)_mm256_ror_epi64((__m256i)(x), n))

#include "common/avx2/blake2b_x4.h"

void blake2b_blocks_x4(void *blocks, const uint64_t seed[4], const uint64_t suffixes[4]) {
    blake2b_four_blocks(blocks, seed, suffixes);
}
