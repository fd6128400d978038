/* The AVX2 kernels of the NTT study in Shen, He, Liang, Wang and Zhao, "OSKR/OKAI": Algorithms 10
 * and 11, each followed by a Montgomery reduction, and Table 7. */
#include "common/simd/avx2.h"

#include "common/repeat.h"
#include "study/product.h"
#include "vector/compress.h"

#include "study/widths.h" /* it calls compress and decompress */

enum { HALF = N / 2 };

/* R gamma for each of the 128 residues modulo x^2 - gamma. */
#define GAMMA(i) MONTGOMERY(TIMES_ZETA((i) & 1 ? Q - 1 : 1, 64 + (i) / 2), Q)
_Alignas(32) static const int16_t GAMMAS[HALF] = {REPEAT_128(GAMMA, 0)};

/* The algorithms take the constant terms in one vector, and the linear terms in another. */
static size_t position(size_t i) {
    return i % 2 * HALF + i / 2;
}

static void load_split(void *state, const int32_t *operands) {
    binary *s = state;
    for (size_t i = 0; i < N; i++) {
        s->a.c[position(i)] = (int16_t)operands[i];
        s->b.c[position(i)] = (int16_t)operands[N + i];
    }
}

static void store_split(int32_t *output, const void *state) {
    for (size_t i = 0; i < N; i++) {
        output[i] = times_r(((const binary *)state)->r.c[position(i)]);
    }
}

/* Sixteen 32-bit values, in the order that unpacking leaves. */
typedef struct {
    __m256i low;
    __m256i high;
} wide;

static ALWAYS_INLINE wide product(__m256i a, __m256i b) {
    const __m256i low = lanes_low(a, b);
    const __m256i high = lanes_high(a, b);
    return (wide){_mm256_unpacklo_epi16(low, high), _mm256_unpackhi_epi16(low, high)};
}

static ALWAYS_INLINE wide add(wide x, wide y) {
    return (wide){_mm256_add_epi32(x.low, y.low), _mm256_add_epi32(x.high, y.high)};
}

static ALWAYS_INLINE wide subtract(wide x, wide y) {
    return (wide){_mm256_sub_epi32(x.low, y.low), _mm256_sub_epi32(x.high, y.high)};
}

/* x / R, below q for |x| <= 2 q^2. */
static ALWAYS_INLINE __m256i narrow(wide x) {
    const __m256i order = _mm256_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15, 0,
                                           1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15);
    return _mm256_shuffle_epi8(mod_divide_by_r16(x.low, x.high, Q, Q_INVERSE), order);
}

/* (a + b x)(c + d x) / R, for operands below q. */
static ALWAYS_INLINE void base_multiply(binary *s, bool karatsuba) {
    for (size_t i = 0; i < HALF; i += LANES) {
        const __m256i a = lanes_load(s->a.c + i);
        const __m256i b = lanes_load(s->a.c + HALF + i);
        const __m256i c = lanes_load(s->b.c + i);
        const __m256i d = lanes_load(s->b.c + HALF + i);
        const __m256i multiple = lanes_low(lanes_low(b, d), splat(Q_INVERSE));
        const __m256i bd = lanes_sub(lanes_high(b, d), lanes_high(multiple, splat(Q)));
        const wide ac = product(a, c);
        const wide linear =
            karatsuba ? subtract(product(lanes_add(a, b), lanes_add(c, d)), add(ac, product(b, d)))
                      : add(product(a, d), product(b, c));
        lanes_store(s->r.c + i, narrow(add(ac, product(bd, lanes_load(GAMMAS + i)))));
        lanes_store(s->r.c + HALF + i, narrow(linear));
    }
}

static void run_base_mul_schoolbook(void *state) {
    base_multiply(state, false);
}

static void run_base_mul_karatsuba(void *state) {
    base_multiply(state, true);
}

static const kembench_kernel KERNELS[] = {
    BINARY_KERNEL(base_mul_schoolbook, load_split, store_split),
    BINARY_KERNEL(base_mul_karatsuba, load_split, store_split), EACH_WIDTH(WIDTH_KERNELS)};

KEMBENCH_EXPORT_KERNELS(KERNELS);
