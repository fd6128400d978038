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

typedef float four_floats __attribute__((vector_size(16)));
typedef double two_doubles __attribute__((vector_size(16)));
typedef double four_doubles __attribute__((vector_size(32)));

/* The operand is in the last lane alone. */
static NEVER_INLINE __attribute__((target("avx"))) double divide_wide(double operand) {
    four_doubles wide = {1, 2, 3, operand};
    register four_doubles high __asm__("ymm12");
    __asm__("vdivpd %2, %1, %0" : "=x"(high) : "x"((four_doubles){5, 5, 5, 5}), "m"(wide));
    return high[0] + high[3];
}

/* The same for floating point: five divisions and three square roots, on SSE, AVX and x87. */
static NEVER_INLINE uint64_t divide_floats(int operand, int beside) {
    static const double constant = Q;
    four_floats one_lane = {(float)operand, (float)beside, (float)beside, (float)beside};
    four_floats all_lanes = {1, 2, 3, (float)operand};
    two_doubles root = {operand, beside};
    register two_doubles high __asm__("xmm9") = {operand, beside};
    long double stacked[3] = {operand, Q, operand};
    __asm__("divss %1, %0" : "+x"(one_lane) : "x"((four_floats){3, (float)beside}));
    __asm__("divsd %1, %0" : "+x"(high) : "m"(constant));
    __asm__("sqrtsd %0, %0" : "+x"(root));
    __asm__("sqrtps %0, %0" : "+x"(all_lanes));
    __asm__("fdivl %1" : "+t"(stacked[0]) : "m"(constant));
    __asm__("fdivrp" : "=t"(stacked[1]) : "0"(stacked[2]), "u"(stacked[1]) : "st(1)");
    __asm__("fsqrt" : "+t"(stacked[2]));
    double sum = one_lane[0] + high[0] + root[0] + all_lanes[3] + divide_wide(operand);
    sum += (double)(stacked[0] + stacked[1] + stacked[2]);
    return (uint64_t)(int64_t)(sum * 1000);
}
#elif defined(__aarch64__)
/* The same on Arm: five divisions, of which four take the divisor. */
static NEVER_INLINE uint64_t divide_every_way(uint64_t dividend, uint64_t divisor,
                                              uint64_t beside) {
    uint64_t a[5] = {dividend | beside << 32, dividend | beside << 32, dividend << 40, dividend,
                     dividend};
    __asm__("udiv %w0, %w0, %w1" : "+r"(a[0]) : "r"(divisor | beside << 32));
    __asm__("sdiv %w0, %w0, %w1" : "+r"(a[1]) : "r"(divisor | beside << 32));
    __asm__("udiv %0, %0, %1" : "+r"(a[2]) : "r"(divisor << 32));
    __asm__("sdiv %0, %0, %1" : "+r"(a[3]) : "r"(divisor));
    __asm__("udiv %0, %0, %0" : "+r"(a[4]));
    return a[0] + a[1] + a[2] + a[3] + a[4];
}

typedef float four_floats __attribute__((vector_size(16)));
typedef double two_doubles __attribute__((vector_size(16)));

/* Five divisions and three square roots. The operand is in the last lane that each reads. */
static NEVER_INLINE uint64_t divide_floats(int operand, int beside) {
    const float x = (float)operand;
    const float y = (float)beside;
    four_floats s[5] = {{x, y, y, y}, {1, x, y, y}, {1, 2, 3, x}, {x, y, y, y}, {1, 2, 3, x}};
    two_doubles d[3] = {{operand, beside}, {1, operand}, {1, operand}};
    const four_floats floats = {3, 5, 7, 9};
    const two_doubles doubles = {3, 5};
    __asm__("fdiv %s0, %s0, %s1" : "+w"(s[0]) : "w"(floats));
    __asm__("fdiv %0.2s, %1.2s, %0.2s" : "+w"(s[1]) : "w"(floats));
    __asm__("fdiv %0.4s, %0.4s, %1.4s" : "+w"(s[2]) : "w"(floats));
    __asm__("fdiv %d0, %d1, %d0" : "+w"(d[0]) : "w"(doubles));
    __asm__("fdiv %0.2d, %0.2d, %1.2d" : "+w"(d[1]) : "w"(doubles));
    __asm__("fsqrt %s0, %s0" : "+w"(s[3]));
    __asm__("fsqrt %0.4s, %0.4s" : "+w"(s[4]));
    __asm__("fsqrt %0.2d, %0.2d" : "+w"(d[2]));
    double sum = s[0][0] + s[1][1] + s[2][3] + s[3][0] + s[4][3];
    sum += d[0][0] + d[1][1] + d[2][1];
    return (uint64_t)(int64_t)(sum * 1000);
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
#if defined(__x86_64__) || defined(__aarch64__)
    if (PLANTED(SECRET_DIVIDENDS) || PLANTED(SECRET_DIVISORS)) {
        const uint64_t one_bit = sk[0] & 4U;
        keep(PLANTED(SECRET_DIVIDENDS) ? divide_every_way(200 | one_bit, 9, 0)
                                       : divide_every_way(200, 9 | one_bit, 0));
    }
    if (PLANTED(SECRET_FLOATS)) {
        keep(divide_floats(200 | (sk[0] & 4), 0));
    }
    if (PLANTED(PUBLIC_DIVISIONS)) {
        ss[1] ^= (uint8_t)(divide_floats(200, sk[0]) - divide_floats(200, 0));
        ss[0] ^= (uint8_t)(divide_every_way(200, 9, sk[0]) - divide_every_way(200, 9, 0));
    }
#else
    (void)ss;
#endif
}

#endif
