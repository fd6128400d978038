/* XKCP's cSHAKE and KMAC (NIST SP 800-185), on kembench's Keccak. Lengths are in bits, and whole
 * bytes. An output length of 0 leaves the output to Squeeze. */
#ifndef KEMBENCH_XKCP_SP800_185_H
#define KEMBENCH_XKCP_SP800_185_H

#include "KeccakHash.h"

typedef Keccak_HashInstance cSHAKE_Instance;
typedef Keccak_HashInstance KMAC_Instance;

/* left_encode or right_encode of section 2.3.1. */
static inline void kembench_encode(kembench_sponge *sponge, uint64_t x, int left) {
    uint8_t bytes[10] = {0};
    size_t n = 1;
    while (n < 8 && x >> 8 * n != 0) {
        n++;
    }
    for (size_t i = 1; i <= n; i++) {
        bytes[i] = (uint8_t)(x >> 8 * (n - i));
    }
    bytes[0] = bytes[n + 1] = (uint8_t)n;
    kembench_sponge_absorb(sponge, left ? bytes : bytes + 1, n + 1);
}

static inline int kembench_encode_string(Keccak_HashInstance *s, const uint8_t *in, size_t bits) {
    kembench_encode(&s->sponge, bits, 1);
    return Keccak_HashUpdate(s, in, bits);
}

/* The zeros that end bytepad. */
static inline void kembench_end_block(kembench_sponge *sponge) {
    if (sponge->at != 0) {
        kembench_permute(sponge->words);
        sponge->at = 0;
    }
}

static inline int kembench_cshake_start(unsigned rate, Keccak_HashInstance *s, size_t out_bits,
                                        const uint8_t *name, size_t name_bits,
                                        const uint8_t *custom, size_t custom_bits) {
    const int is_shake = name_bits == 0 && custom_bits == 0;
    int error = Keccak_HashInitialize(s, rate, 1600 - rate, 0, is_shake ? 0x1F : 0x04);
    s->length = out_bits / 8;
    if (!is_shake) {
        kembench_encode(&s->sponge, rate / 8, 1);
        error |= kembench_encode_string(s, name, name_bits);
        error |= kembench_encode_string(s, custom, custom_bits);
        kembench_end_block(&s->sponge);
    }
    return error || out_bits % 8 != 0;
}

static inline int kembench_cshake(unsigned rate, const uint8_t *in, size_t bits, uint8_t *out,
                                  size_t out_bits, const uint8_t *name, size_t name_bits,
                                  const uint8_t *custom, size_t custom_bits) {
    Keccak_HashInstance s;
    return kembench_cshake_start(rate, &s, out_bits, name, name_bits, custom, custom_bits) ||
           Keccak_HashUpdate(&s, in, bits) || Keccak_HashFinal(&s, out);
}

static inline int kembench_kmac_start(unsigned rate, Keccak_HashInstance *s, const uint8_t *key,
                                      size_t key_bits, size_t out_bits, const uint8_t *custom,
                                      size_t custom_bits) {
    const uint8_t name[] = {'K', 'M', 'A', 'C'};
    int error = kembench_cshake_start(rate, s, out_bits, name, 32, custom, custom_bits);
    kembench_encode(&s->sponge, rate / 8, 1);
    error |= kembench_encode_string(s, key, key_bits);
    kembench_end_block(&s->sponge);
    return error;
}

static inline int kembench_kmac_final(Keccak_HashInstance *s, uint8_t *out) {
    kembench_encode(&s->sponge, 8 * (uint64_t)s->length, 0);
    return Keccak_HashFinal(s, out);
}

static inline int kembench_kmac(unsigned rate, const uint8_t *key, size_t key_bits,
                                const uint8_t *in, size_t bits, uint8_t *out, size_t out_bits,
                                const uint8_t *custom, size_t custom_bits) {
    Keccak_HashInstance s;
    return kembench_kmac_start(rate, &s, key, key_bits, out_bits, custom, custom_bits) ||
           Keccak_HashUpdate(&s, in, bits) || kembench_kmac_final(&s, out);
}

#define cSHAKE128(...) kembench_cshake(1344, __VA_ARGS__)
#define cSHAKE128_Initialize(...) kembench_cshake_start(1344, __VA_ARGS__)
#define cSHAKE128_Update Keccak_HashUpdate
#define cSHAKE128_Final Keccak_HashFinal
#define cSHAKE128_Squeeze Keccak_HashSqueeze

#define cSHAKE256(...) kembench_cshake(1088, __VA_ARGS__)
#define cSHAKE256_Initialize(...) kembench_cshake_start(1088, __VA_ARGS__)
#define cSHAKE256_Update Keccak_HashUpdate
#define cSHAKE256_Final Keccak_HashFinal
#define cSHAKE256_Squeeze Keccak_HashSqueeze

#define KMAC128(...) kembench_kmac(1344, __VA_ARGS__)
#define KMAC128_Initialize(...) kembench_kmac_start(1344, __VA_ARGS__)
#define KMAC128_Update Keccak_HashUpdate
#define KMAC128_Final kembench_kmac_final
#define KMAC128_Squeeze Keccak_HashSqueeze

#define KMAC256(...) kembench_kmac(1088, __VA_ARGS__)
#define KMAC256_Initialize(...) kembench_kmac_start(1088, __VA_ARGS__)
#define KMAC256_Update Keccak_HashUpdate
#define KMAC256_Final kembench_kmac_final
#define KMAC256_Squeeze Keccak_HashSqueeze

#endif
