/* XKCP's incremental hashes, on kembench's Keccak. Lengths are in bits, and whole bytes. */
#ifndef KEMBENCH_XKCP_HASH_H
#define KEMBENCH_XKCP_HASH_H

#include "../kembench_sponge.h"

typedef uint8_t BitSequence;
typedef size_t BitLength;
typedef int HashReturn;

typedef struct {
    kembench_sponge sponge;
    size_t length; /* of a hash that is no XOF */
    uint8_t suffix;
} Keccak_HashInstance;

static inline int Keccak_HashInitialize(Keccak_HashInstance *s, unsigned rate, unsigned capacity,
                                        unsigned bits, uint8_t suffix) {
    kembench_sponge_start(&s->sponge, rate / 8);
    s->length = bits / 8;
    s->suffix = suffix;
    return rate + capacity != 1600 || rate % 64 != 0;
}

#define Keccak_HashInitialize_SHAKE128(s) Keccak_HashInitialize(s, 1344, 256, 0, 0x1F)
#define Keccak_HashInitialize_SHAKE256(s) Keccak_HashInitialize(s, 1088, 512, 0, 0x1F)
#define Keccak_HashInitialize_SHA3_256(s) Keccak_HashInitialize(s, 1088, 512, 256, 0x06)
#define Keccak_HashInitialize_SHA3_384(s) Keccak_HashInitialize(s, 832, 768, 384, 0x06)
#define Keccak_HashInitialize_SHA3_512(s) Keccak_HashInitialize(s, 576, 1024, 512, 0x06)

static inline int Keccak_HashUpdate(Keccak_HashInstance *s, const uint8_t *in, size_t bits) {
    kembench_sponge_absorb(&s->sponge, in, bits / 8);
    return bits % 8 != 0;
}

static inline int Keccak_HashFinal(Keccak_HashInstance *s, uint8_t *out) {
    kembench_sponge_pad(&s->sponge, s->suffix);
    kembench_sponge_squeeze(&s->sponge, out, s->length);
    return 0;
}

static inline int Keccak_HashSqueeze(Keccak_HashInstance *s, uint8_t *out, size_t bits) {
    kembench_sponge_squeeze(&s->sponge, out, bits / 8);
    return bits % 8 != 0;
}

#endif
