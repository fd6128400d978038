/* SUPERCOP's subroutine, for a folder without a tree. */
#include "kembench_sponge.h"

#define crypto_xof_shake256(out, out_length, in, length)                                           \
    kembench_sponge_hash(136, 0x1F, out, out_length, in, length)
