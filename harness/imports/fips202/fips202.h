/* PQClean's fips202 interface on kembench's Keccak. The contexts need no heap. */
#ifndef KEMBENCH_FIPS202_H
#define KEMBENCH_FIPS202_H

#include "../include/kembench_sponge.h"

#define SHAKE128_RATE 168
#define SHAKE256_RATE 136
#define SHA3_256_RATE 136
#define SHA3_384_RATE 104
#define SHA3_512_RATE 72

#define KEMBENCH_INCREMENTAL(f, rate)                                                              \
    typedef kembench_sponge f##incctx;                                                             \
    static inline void f##_inc_init(f##incctx *s) {                                                \
        kembench_sponge_start(s, rate);                                                            \
    }                                                                                              \
    static inline void f##_inc_absorb(f##incctx *s, const uint8_t *in, size_t length) {            \
        kembench_sponge_absorb(s, in, length);                                                     \
    }                                                                                              \
    static inline void f##_inc_ctx_clone(f##incctx *to, const f##incctx *from) {                   \
        *to = *from;                                                                               \
    }                                                                                              \
    static inline void f##_inc_ctx_release(f##incctx *s) {                                         \
        (void)s;                                                                                   \
    }

#define KEMBENCH_SHAKE(f, rate)                                                                    \
    KEMBENCH_INCREMENTAL(f, rate)                                                                  \
    typedef kembench_sponge f##ctx;                                                                \
    static inline void f##_inc_finalize(f##incctx *s) {                                            \
        kembench_sponge_pad(s, 0x1F);                                                              \
    }                                                                                              \
    static inline void f##_inc_squeeze(uint8_t *out, size_t length, f##incctx *s) {                \
        kembench_sponge_squeeze(s, out, length);                                                   \
    }                                                                                              \
    static inline void f##_absorb(f##ctx *s, const uint8_t *in, size_t length) {                   \
        f##_inc_init(s);                                                                           \
        f##_inc_absorb(s, in, length);                                                             \
        f##_inc_finalize(s);                                                                       \
    }                                                                                              \
    static inline void f##_squeezeblocks(uint8_t *out, size_t blocks, f##ctx *s) {                 \
        kembench_sponge_squeeze(s, out, (rate) * blocks);                                          \
    }                                                                                              \
    static inline void f##_ctx_clone(f##ctx *to, const f##ctx *from) {                             \
        *to = *from;                                                                               \
    }                                                                                              \
    static inline void f##_ctx_release(f##ctx *s) {                                                \
        (void)s;                                                                                   \
    }                                                                                              \
    static inline void f(uint8_t *out, size_t out_length, const uint8_t *in, size_t length) {      \
        kembench_sponge_hash(rate, 0x1F, out, out_length, in, length);                             \
    }

#define KEMBENCH_SHA3(f, rate)                                                                     \
    KEMBENCH_INCREMENTAL(f, rate)                                                                  \
    static inline void f##_inc_finalize(uint8_t *out, f##incctx *s) {                              \
        kembench_sponge_pad(s, 0x06);                                                              \
        kembench_sponge_squeeze(s, out, (200 - (rate)) / 2);                                       \
    }                                                                                              \
    static inline void f(uint8_t *out, const uint8_t *in, size_t length) {                         \
        kembench_sponge_hash(rate, 0x06, out, (200 - (rate)) / 2, in, length);                     \
    }

KEMBENCH_SHAKE(shake128, SHAKE128_RATE)
KEMBENCH_SHAKE(shake256, SHAKE256_RATE)
KEMBENCH_SHA3(sha3_256, SHA3_256_RATE)
KEMBENCH_SHA3(sha3_384, SHA3_384_RATE)
KEMBENCH_SHA3(sha3_512, SHA3_512_RATE)

#endif
