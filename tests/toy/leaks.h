/* Divisions, and code that only some compilers make leak. */
#ifndef TOY_LEAKS_H
#define TOY_LEAKS_H

#include "accesses.h"

enum { Q = 3329 };

#if defined(__x86_64__)
/* A division of each width and each kind of operand. The registers hold `beside` wherever the
 * instruction does not read them. Returns the results, which the probes must not change. */
static NEVER_INLINE uint64_t divide_every_way(uint64_t dividend, uint64_t divisor,
                                              uint64_t beside) {
    static const uint32_t constant = Q;
    uint64_t a[5] = {dividend | beside << 16, dividend | beside << 16, dividend | beside << 32,
                     dividend, dividend};
    uint64_t d[5] = {beside, beside << 16, beside << 32, 0, 0};
    register uint64_t high __asm__("r9") = divisor | beside << 16;
    __asm__("divb %b2" : "+a"(a[0]), "+d"(d[0]) : "S"(divisor | beside << 8) : "cc");
    __asm__("divw %w2" : "+a"(a[1]), "+d"(d[1]) : "r"(high) : "cc");
    __asm__("idivl %k2" : "+a"(a[2]), "+d"(d[2]) : "c"(divisor | beside << 32) : "cc");
    __asm__("divq %2" : "+a"(a[3]), "+d"(d[3]) : "m"(divisor) : "cc");
    __asm__("divl %2" : "+a"(a[4]), "+d"(d[4]) : "m"(constant) : "cc");
    return (a[0] & 0xFFFF) + (a[1] & 0xFFFF) + a[2] + a[3] + a[4] + d[2] + d[3] + d[4];
}
#endif

static NEVER_INLINE void spread_bits(uint16_t *coefficients, const uint8_t *m) {
    for (size_t i = 0; i < BYTES; i++) {
        for (size_t j = 0; j < 8; j++) {
            coefficients[8 * i + j] = (uint16_t)(-(m[i] >> j & 1) & (Q + 1) / 2);
        }
    }
}

static NEVER_INLINE void scan_table(uint64_t *out, const uint64_t *table, uint32_t index) {
    for (uint32_t i = 0; i < 16; i++) {
        const uint64_t mask = 0 - (uint64_t)(((i ^ index) - 1) >> 31);
        *out ^= table[i] & mask;
    }
}

static void leak(uint8_t *ss, const uint8_t *sk) {
    if (PLANTED(LEAKS_WHEN_COMPILED)) {
        keep((((uint32_t)sk[0] << 10) + Q / 2) / Q); /* the planted division */
        uint16_t coefficients[8 * BYTES];
        spread_bits(opaque(coefficients), opaque(sk));
        uint64_t table[17] = {0};
        scan_table(opaque(table + 16), opaque(table), sk[0] & 15U);
    }
#if defined(__x86_64__)
    if (PLANTED(SECRET_DIVIDENDS) || PLANTED(SECRET_DIVISORS)) {
        const uint64_t one_bit = sk[0] & 4U;
        keep(PLANTED(SECRET_DIVIDENDS) ? divide_every_way(200 | one_bit, 9, 0)
                                       : divide_every_way(200, 9 | one_bit, 0));
    }
    if (PLANTED(PUBLIC_DIVISIONS)) {
        ss[0] ^= (uint8_t)(divide_every_way(200, 9, sk[0]) - divide_every_way(200, 9, 0));
    }
#else
    (void)ss;
#endif
}

#endif
