#include "compressed.h" /* kernel code */

/* x / 97 for x < 2^31: the factor is (2^35 + 11) / 97, and 11 x < 2^35. */
static ALWAYS_INLINE uint32_t divide(uint32_t x) {
    return (uint32_t)(x * ((1ULL << 35) / BASE + 1) >> 35);
}

void poly_encode(uint8_t out[POLY_BYTES], const poly *a) {
    for (int g = 0; g < GROUPS; g++) {
        uint64_t high = 0;
        uint64_t low = 0;
        UNROLL
        for (int i = GROUP - 1; i >= 0; i--) {
            const int16_t c = mod_nonnegative(mod_reduce(a->c[GROUP * g + i], Q, Q_BARRETT), Q);
            high = high * BASE + (uint64_t)(c >> 3);
            low = low << 3 | (uint64_t)(c & 7);
        }
        const uint64_t word = high >> 32 | low << 1 | high << 16;
        memcpy(out + GROUP_BYTES * g, &word, GROUP_BYTES);
    }
    encode_tail(out, a);
}

void poly_decode(poly *a, const uint8_t in[POLY_BYTES]) {
    for (int g = 0; g < GROUPS; g++) {
        const uint64_t word = load_le64(in + GROUP_BYTES * g); /* the tail covers the excess */
        /* H is too wide for divide(), so write it as 97 whole + rest, with rest < 2^24. */
        const uint32_t upper = (uint32_t)((word & 1) << 16 | (word >> 32 & 0xFFFF));
        uint32_t whole = upper * (65536 / BASE);
        uint32_t rest = upper * (65536 % BASE) + (uint32_t)(word >> 16 & 0xFFFF);
        UNROLL
        for (int i = 0; i < GROUP; i++) {
            const uint32_t quotient = i < GROUP - 1 ? divide(rest) : 0;
            const uint32_t digit = rest - quotient * BASE;
            a->c[GROUP * g + i] = (int16_t)(digit << 3 | (word >> (3 * i + 1) & 7));
            rest = whole + quotient;
            whole = 0;
        }
    }
    decode_tail(a, in);
}
