/* SUPERCOP's subroutine, for a folder without a tree. */
#include "kembench_sponge.h"

#define crypto_hash_sha3256_BYTES 32
#define crypto_hash_sha3256(out, in, length) kembench_sponge_hash(136, 0x06, out, 32, in, length)
