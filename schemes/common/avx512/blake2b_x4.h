#ifndef KEMBENCH_AVX512_BLAKE2B_X4_H
#define KEMBENCH_AVX512_BLAKE2B_X4_H

#include <stdint.h>

/* Four blocks of BLAKE2b's stream, in 256-bit registers. Intel's cores and Zen 4 run more
 * instructions of that width in a cycle. It has a file of its own, as `lane` has one type a file.
 */
void blake2b_blocks_x4(void *blocks, const uint64_t seed[4], const uint64_t suffixes[4]);

#endif
