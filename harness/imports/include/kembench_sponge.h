/* An incremental sponge on kembench's permutation, under the interfaces that imported code expects.
 * It includes none of our headers, whose names such code often has too. Little-endian only. */
#ifndef KEMBENCH_SPONGE_H
#define KEMBENCH_SPONGE_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    uint64_t words[50]; /* a keccak_state */
    size_t rate;
    size_t at; /* in the block being absorbed or squeezed */
} kembench_sponge;

#ifdef __cplusplus
extern "C"
#endif
    void
    kembench_permute(uint64_t *words) __asm__("keccak_f1600");

static inline void kembench_sponge_start(kembench_sponge *sponge, size_t rate) {
    memset(sponge->words, 0, 200);
    sponge->rate = rate;
    sponge->at = 0;
}

static inline void kembench_sponge_absorb(kembench_sponge *sponge, const uint8_t *in,
                                          size_t length) {
    size_t at = sponge->at;
    while (length > 0) {
        const size_t step = at % 8 == 0 && length >= 8 ? 8 : 1;
        uint64_t word = *in;
        if (step == 8) {
            memcpy(&word, in, 8);
        }
        sponge->words[at / 8] ^= word << at % 8 * 8;
        in += step;
        length -= step;
        at += step;
        if (at == sponge->rate) {
            kembench_permute(sponge->words);
            at = 0;
        }
    }
    sponge->at = at;
}

/* `suffix` is the domain bits with the first bit of padding, below 0x80. */
static inline void kembench_sponge_pad(kembench_sponge *sponge, uint8_t suffix) {
    sponge->words[sponge->at / 8] ^= (uint64_t)suffix << sponge->at % 8 * 8;
    sponge->words[sponge->rate / 8 - 1] ^= (uint64_t)1 << 63;
    sponge->at = sponge->rate;
}

static inline void kembench_sponge_squeeze(kembench_sponge *sponge, uint8_t *out, size_t length) {
    while (length > 0) {
        if (sponge->at == sponge->rate) {
            kembench_permute(sponge->words);
            sponge->at = 0;
        }
        const size_t left = sponge->rate - sponge->at;
        const size_t part = length < left ? length : left;
        memcpy(out, (const uint8_t *)sponge->words + sponge->at, part);
        sponge->at += part;
        out += part;
        length -= part;
    }
}

static inline int kembench_sponge_hash(size_t rate, uint8_t suffix, uint8_t *out, size_t out_length,
                                       const uint8_t *in, size_t length) {
    kembench_sponge sponge;
    kembench_sponge_start(&sponge, rate);
    kembench_sponge_absorb(&sponge, in, length);
    kembench_sponge_pad(&sponge, suffix);
    kembench_sponge_squeeze(&sponge, out, out_length);
    return 0;
}

#endif
