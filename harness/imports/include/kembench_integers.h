/* The functions of SUPERCOP's crypto_int16.h and its siblings, in constant time, for a folder
 * without a tree. T is the name, V the type of its values and U the unsigned type as wide. */
#ifndef KEMBENCH_INTEGERS_H
#define KEMBENCH_INTEGERS_H

#include <stdint.h>

/* Hides from the optimiser that a value is 0 or 1. */
static inline uint64_t kembench_bit(uint64_t value) {
    __asm__("" : "+r"(value));
    value &= 1;
    __asm__("" : "+r"(value));
    return value;
}

static inline uint64_t kembench_below(uint64_t x, uint64_t y) {
    return kembench_bit(((~x & y) | (~(x ^ y) & (x - y))) >> 63);
}

#define KEMBENCH_TEST(T, name, parameters, bit)                                                    \
    static inline T T##_##name##_01 parameters {                                                   \
        return (T)(bit);                                                                           \
    }                                                                                              \
    static inline T T##_##name##_mask parameters {                                                 \
        return (T)(0 - (uint64_t)(bit));                                                           \
    }

/* With the top bit flipped, signed values compare as unsigned ones. */
#define KEMBENCH_ORDERED(T, x) ((uint64_t)(x) ^ (uint64_t)((T)(-1) < 1) << 63)

#define KEMBENCH_INTEGER(T, V, U, BITS)                                                            \
    typedef V T;                                                                                   \
    KEMBENCH_TEST(T, bottombit, (T x), kembench_bit((U)x))                                         \
    KEMBENCH_TEST(T, topbit, (T x), kembench_bit((U)x >> ((BITS) - 1)))                            \
    KEMBENCH_TEST(T, unsigned_topbit, (U x), kembench_bit(x >> ((BITS) - 1)))                      \
    KEMBENCH_TEST(T, bitmod, (T x, T s), kembench_bit((U)x >> (s & ((BITS) - 1))))                 \
    KEMBENCH_TEST(T, bitinrangepublicpos, (T x, T s), kembench_bit((U)x >> s))                     \
    KEMBENCH_TEST(T, nonzero, (T x), kembench_below(0, (U)x))                                      \
    KEMBENCH_TEST(T, zero, (T x), kembench_below((U)x, 1))                                         \
    KEMBENCH_TEST(T, unequal, (T x, T y), kembench_below(0, (U)(x ^ y)))                           \
    KEMBENCH_TEST(T, equal, (T x, T y), kembench_below((U)(x ^ y), 1))                             \
    KEMBENCH_TEST(T, smaller, (T x, T y),                                                          \
                  kembench_below(KEMBENCH_ORDERED(T, x), KEMBENCH_ORDERED(T, y)))                  \
    KEMBENCH_TEST(T, leq, (T x, T y), 1 - T##_smaller_01(y, x))                                    \
    KEMBENCH_TEST(T, negative, (T x), T##_smaller_01(x, 0))                                        \
    KEMBENCH_TEST(T, positive, (T x), T##_smaller_01(0, x))                                        \
    static inline T T##_min(T x, T y) {                                                            \
        return (T)(y ^ ((x ^ y) & T##_smaller_mask(x, y)));                                        \
    }                                                                                              \
    static inline T T##_max(T x, T y) {                                                            \
        return (T)(x ^ y ^ T##_min(x, y));                                                         \
    }                                                                                              \
    static inline void T##_minmax(T *x, T *y) {                                                    \
        const T least = T##_min(*x, *y);                                                           \
        *y = (T)(*x ^ *y ^ least);                                                                 \
        *x = least;                                                                                \
    }                                                                                              \
    static inline T T##_shlmod(T x, T s) {                                                         \
        return (T)((uint64_t)x << (s & ((BITS) - 1)));                                             \
    }                                                                                              \
    static inline T T##_shrmod(T x, T s) {                                                         \
        return (T)(x >> (s & ((BITS) - 1)));                                                       \
    }                                                                                              \
    static inline int T##_ones_num(T x) {                                                          \
        uint64_t count = 0;                                                                        \
        for (int i = 0; i < (BITS); i++) {                                                         \
            count += kembench_bit((U)x >> i);                                                      \
        }                                                                                          \
        return (int)count;                                                                         \
    }                                                                                              \
    static inline int T##_bottomzeros_num(T x) {                                                   \
        return T##_ones_num((T)(~(U)x & ((U)x - 1U)));                                             \
    }                                                                                              \
    KEMBENCH_BYTES(T, U, BITS, , i)                                                                \
    KEMBENCH_BYTES(T, U, BITS, _bigendian, (BITS) / 8 - 1 - i)

#define KEMBENCH_BYTES(T, U, BITS, order, place)                                                   \
    static inline T T##_load##order(const unsigned char *in) {                                     \
        uint64_t x = 0;                                                                            \
        for (int i = 0; i < (BITS) / 8; i++) {                                                     \
            x |= (uint64_t)in[place] << 8 * i;                                                     \
        }                                                                                          \
        return (T)x;                                                                               \
    }                                                                                              \
    static inline void T##_store##order(unsigned char *out, T x) {                                 \
        for (int i = 0; i < (BITS) / 8; i++) {                                                     \
            out[place] = (unsigned char)((U)x >> 8 * i);                                           \
        }                                                                                          \
    }

#endif
