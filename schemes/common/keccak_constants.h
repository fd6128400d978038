/* The round constants of Keccak-f[1600], for back ends that store them in different forms. */
#ifndef KEMBENCH_KECCAK_CONSTANTS_H
#define KEMBENCH_KECCAK_CONSTANTS_H

/* Bit 2^j - 1 of entry i is rc(j + 7i), Algorithm 5 of FIPS 202. */
#define KECCAK_ROUND_CONSTANTS(f)                                                                  \
    f(0x0000000000000001), f(0x0000000000008082), f(0x800000000000808a), f(0x8000000080008000),    \
        f(0x000000000000808b), f(0x0000000080000001), f(0x8000000080008081),                       \
        f(0x8000000000008009), f(0x000000000000008a), f(0x0000000000000088),                       \
        f(0x0000000080008009), f(0x000000008000000a), f(0x000000008000808b),                       \
        f(0x800000000000008b), f(0x8000000000008089), f(0x8000000000008003),                       \
        f(0x8000000000008002), f(0x8000000000000080), f(0x000000000000800a),                       \
        f(0x800000008000000a), f(0x8000000080008081), f(0x8000000000008080),                       \
        f(0x0000000080000001), f(0x8000000080008008)

#endif
