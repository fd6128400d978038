/* Eight permutations at once, one in each 64-bit element of a vector. */
#define V(n) %zmm##n
#include "common/avx512/keccak_rounds.inc"

permutation keccak_f1600_x8, vmovdqa64, 64
