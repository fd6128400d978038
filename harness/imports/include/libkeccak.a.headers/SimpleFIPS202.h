/* XKCP's one-shot functions, on kembench's Keccak. */
#include "../kembench_sponge.h"

#define SHAKE128(out, out_length, in, length)                                                      \
    kembench_sponge_hash(168, 0x1F, out, out_length, in, length)
#define SHAKE256(out, out_length, in, length)                                                      \
    kembench_sponge_hash(136, 0x1F, out, out_length, in, length)
#define SHA3_256(out, in, length) kembench_sponge_hash(136, 0x06, out, 32, in, length)
#define SHA3_384(out, in, length) kembench_sponge_hash(104, 0x06, out, 48, in, length)
#define SHA3_512(out, in, length) kembench_sponge_hash(72, 0x06, out, 64, in, length)
