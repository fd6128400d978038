/* XKCP's sponge, on kembench's Keccak. Rates are in bits, and whole words. */
#ifndef KEMBENCH_XKCP_SPONGE_H
#define KEMBENCH_XKCP_SPONGE_H

#include "../kembench_sponge.h"

typedef struct {
    kembench_sponge sponge;
    int squeezing;
} KeccakWidth1600_SpongeInstance;

static inline int KeccakWidth1600_SpongeInitialize(KeccakWidth1600_SpongeInstance *s, unsigned rate,
                                                   unsigned capacity) {
    kembench_sponge_start(&s->sponge, rate / 8);
    s->squeezing = 0;
    return rate + capacity != 1600 || rate % 64 != 0;
}

static inline int KeccakWidth1600_SpongeAbsorb(KeccakWidth1600_SpongeInstance *s, const uint8_t *in,
                                               size_t length) {
    if (!s->squeezing) {
        kembench_sponge_absorb(&s->sponge, in, length);
    }
    return s->squeezing;
}

static inline int KeccakWidth1600_SpongeAbsorbLastFewBits(KeccakWidth1600_SpongeInstance *s,
                                                          uint8_t suffix) {
    if (s->squeezing) {
        return 1;
    }
    kembench_sponge_pad(&s->sponge, suffix);
    s->squeezing = 1;
    return 0;
}

static inline int KeccakWidth1600_SpongeSqueeze(KeccakWidth1600_SpongeInstance *s, uint8_t *out,
                                                size_t length) {
    KeccakWidth1600_SpongeAbsorbLastFewBits(s, 0x01);
    kembench_sponge_squeeze(&s->sponge, out, length);
    return 0;
}

#define KeccakWidth1600_Sponge(rate, capacity, in, length, suffix, out, out_length)                \
    kembench_sponge_hash((rate) / 8, suffix, out, out_length, in, length)

#endif
