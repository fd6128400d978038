/* The single permutation, in the low halves of 128-bit vectors: about 110 instructions a round,
 * where the integer unit takes about 200. */
#define V(n) %xmm##n
#include "common/avx512/keccak_rounds.inc"

permutation keccak_f1600, vmovq, 8
