/* The lower four of eight permutations, in 256-bit vectors. Intel's cores and Zen 4 run more of
 * those in a cycle than of 512-bit ones. */
#define V(n) %ymm##n
#include "common/avx512/keccak_rounds.inc"

permutation keccak_f1600_half_x8, vmovdqa64, 64
