/* Algorithms 9 to 12 of FIPS 203 on 16 vectors of 16 coefficients.
 *
 * Layers 1 to 4 pair whole vectors. Layers 5 to 7 work within two neighbouring vectors, seen as 16
 * residues of 32 bits with index bits b3 b2 b1 b0. Shuffles bring the bit that a layer splits on
 * into the choice of vector, and end in the standard order again:
 *
 *                       vector   position in it
 *   in memory             b3       b2 b1 b0
 *   swap_halves           b2       b3 b1 b0      layer 5
 *   interleave            b1       b3 b0 b2      layer 6
 *   interleave            b0       b3 b2 b1      layer 7
 *   interleave            b2       b3 b1 b0
 *   swap_halves           b3       b2 b1 b0
 */
#include "ntt_pairs.h"

#include "common/avx2/modular.h"
#include "common/repeat.h"

enum { VECTORS = N / LANES, HALF = VECTORS / 2 };

/* The block that position p = 8 (pair of vectors) + (position in the vector) belongs to. */
#define BLOCK_5(p) (16 + ((p) >> 2))
#define BLOCK_6(p) (32 + ((p) >> 2) * 2 + ((p) & 1))
#define BLOCK_7(p) (64 + (p))

/* Tables hold one 32-bit entry for each residue, or for each vector in the first four layers. */
#define PAIR(even, odd) ((uint32_t)(uint16_t)(even) | (uint32_t)(uint16_t)(odd) << 16)
#define TWICE(x) (0x10001U * (uint16_t)(x))

#define FACTOR(i) TWICE(TWIDDLE(i))
#define FACTOR_COMPANION(i) TWICE(TWIDDLE(i) * Q_INVERSE)
#define TABLE(block)                                                                               \
    {                                                                                              \
        {REPEAT_64(FACTOR_##block, 0)}, {                                                          \
            REPEAT_64(COMPANION_##block, 0)                                                        \
        }                                                                                          \
    }

/* The inverse takes each layer's twiddles in reverse: block i of layer l uses 3 2^(l-1) - 1 - i. */
#define FACTOR_F5(p) FACTOR(BLOCK_5(p))
#define FACTOR_F6(p) FACTOR(BLOCK_6(p))
#define FACTOR_F7(p) FACTOR(BLOCK_7(p))
#define COMPANION_F5(p) FACTOR_COMPANION(BLOCK_5(p))
#define COMPANION_F6(p) FACTOR_COMPANION(BLOCK_6(p))
#define COMPANION_F7(p) FACTOR_COMPANION(BLOCK_7(p))
#define FACTOR_I5(p) FACTOR_F5(63 - (p))
#define FACTOR_I6(p) FACTOR_F6(63 - (p))
#define FACTOR_I7(p) FACTOR_F7(63 - (p))
#define COMPANION_I5(p) COMPANION_F5(63 - (p))
#define COMPANION_I6(p) COMPANION_F6(63 - (p))
#define COMPANION_I7(p) COMPANION_F7(63 - (p))

#define GAMMA(i) PAIR(PREPARE, PREPARE_GAMMA(i))
#define GAMMA_COMPANION(i) PAIR(PREPARE *Q_INVERSE, PREPARE_GAMMA(i) * Q_INVERSE)

typedef struct {
    _Alignas(32) uint32_t factor[64];
    uint32_t companion[64];
} layer_table;

static const uint32_t OUTER[2][16] = {{REPEAT_16(FACTOR, 0)}, {REPEAT_16(FACTOR_COMPANION, 0)}};
static const layer_table FORWARD[3] = {TABLE(F5), TABLE(F6), TABLE(F7)};
static const layer_table INVERSE[3] = {TABLE(I7), TABLE(I6), TABLE(I5)};
_Alignas(32) static const uint32_t GAMMAS[2][N / 2] = {{REPEAT_128(GAMMA, 0)},
                                                       {REPEAT_128(GAMMA_COMPANION, 0)}};

typedef struct {
    __m256i factor;
    __m256i companion;
} twiddle;

static ALWAYS_INLINE twiddle constant_twiddle(int w) {
    return (twiddle){splat(w), splat(w * Q_INVERSE)};
}

static ALWAYS_INLINE twiddle outer_twiddle(int block) {
    return (twiddle){_mm256_set1_epi32((int)OUTER[0][block]),
                     _mm256_set1_epi32((int)OUTER[1][block])};
}

static ALWAYS_INLINE twiddle table_twiddle(const uint32_t *factor, const uint32_t *companion,
                                           int vector) {
    return (twiddle){_mm256_load_si256((const __m256i *)factor + vector),
                     _mm256_load_si256((const __m256i *)companion + vector)};
}

static ALWAYS_INLINE __m256i multiply(__m256i a, twiddle w) {
    return mod_multiply16(a, w.factor, w.companion, Q);
}

static ALWAYS_INLINE __m256i reduce_if(bool needed, __m256i x) {
    return needed ? mod_reduce16(x, Q, Q_BARRETT) : x;
}

static ALWAYS_INLINE void forward_butterfly(__m256i *x, __m256i *y, twiddle w, int layer) {
    const __m256i a = reduce_if(FORWARD_REDUCES(layer), *x);
    const __m256i t = multiply(*y, w);
    *x = _mm256_add_epi16(a, t);
    *y = _mm256_sub_epi16(a, t);
}

static ALWAYS_INLINE void inverse_butterfly(__m256i *x, __m256i *y, twiddle w, int layer) {
    const __m256i difference = _mm256_sub_epi16(*y, *x);
    *x = reduce_if(INVERSE_REDUCES(layer), _mm256_add_epi16(*x, *y));
    *y = multiply(difference, w);
}

/* The shuffles act on the four pairs of neighbours among eight vectors. */

static ALWAYS_INLINE void swap_halves(__m256i v[HALF]) {
    UNROLL
    for (int i = 0; i < HALF; i += 2) {
        const __m256i low = _mm256_inserti128_si256(v[i], _mm256_castsi256_si128(v[i + 1]), 1);
        v[i + 1] = _mm256_permute2x128_si256(v[i], v[i + 1], 0x31);
        v[i] = low;
    }
}

static ALWAYS_INLINE void interleave(__m256i v[HALF]) {
    UNROLL
    for (int i = 0; i < HALF; i += 2) {
        const __m256i low = _mm256_unpacklo_epi32(v[i], v[i + 1]);
        v[i + 1] = _mm256_unpackhi_epi32(v[i], v[i + 1]);
        v[i] = low;
    }
}

static ALWAYS_INLINE void deinterleave(__m256i v[HALF]) {
    UNROLL
    for (int i = 0; i < HALF; i += 2) {
        const __m256 x = _mm256_castsi256_ps(v[i]);
        const __m256 y = _mm256_castsi256_ps(v[i + 1]);
        v[i] = _mm256_castps_si256(_mm256_shuffle_ps(x, y, 0x88));
        v[i + 1] = _mm256_castps_si256(_mm256_shuffle_ps(x, y, 0xDD));
    }
}

/* Layers 2 to 7 on one half of the polynomial, which stays in registers. */
static ALWAYS_INLINE void forward_half(__m256i *f, int half) {
    __m256i v[HALF];
    UNROLL
    for (int i = 0; i < HALF; i++) {
        v[i] = f[i];
    }
    UNROLL
    for (int layer = 2; layer <= 4; layer++) {
        const int length = VECTORS >> layer;
        UNROLL
        for (int i = 0; i < HALF; i++) {
            if ((i & length) == 0) {
                const int block = (VECTORS + HALF * half + i) >> (5 - layer);
                forward_butterfly(&v[i], &v[i + length], outer_twiddle(block), layer);
            }
        }
    }
    swap_halves(v);
    UNROLL
    for (int layer = 5; layer <= LAYERS; layer++) {
        const layer_table *table = &FORWARD[layer - 5];
        UNROLL
        for (int i = 0; i < HALF; i += 2) {
            const twiddle w = table_twiddle(table->factor, table->companion, 4 * half + i / 2);
            forward_butterfly(&v[i], &v[i + 1], w, layer);
        }
        interleave(v);
    }
    swap_halves(v);
    UNROLL
    for (int i = 0; i < HALF; i++) {
        f[i] = v[i];
    }
}

static ALWAYS_INLINE void inverse_half(__m256i *f, int half) {
    __m256i v[HALF];
    UNROLL
    for (int i = 0; i < HALF; i++) {
        v[i] = f[i];
    }
    swap_halves(v);
    UNROLL
    for (int layer = 1; layer <= 3; layer++) {
        const layer_table *table = &INVERSE[layer - 1];
        deinterleave(v);
        UNROLL
        for (int i = 0; i < HALF; i += 2) {
            const twiddle w = table_twiddle(table->factor, table->companion, 4 * half + i / 2);
            inverse_butterfly(&v[i], &v[i + 1], w, layer);
        }
    }
    swap_halves(v);
    UNROLL
    for (int layer = 4; layer < LAYERS; layer++) {
        const int length = 1 << (layer - 4);
        UNROLL
        for (int i = 0; i < HALF; i++) {
            if ((i & length) == 0) {
                const int block = (2 * VECTORS - 1 - HALF * half - i) >> (layer - 3);
                inverse_butterfly(&v[i], &v[i + length], outer_twiddle(block), layer);
            }
        }
    }
    UNROLL
    for (int i = 0; i < HALF; i++) {
        f[i] = v[i];
    }
}

void poly_ntt(poly *a) {
    __m256i *f = (__m256i *)a->c;
    UNROLL
    for (int i = 0; i < HALF; i++) {
        forward_butterfly(&f[i], &f[i + HALF], outer_twiddle(1), 1);
    }
    forward_half(f, 0);
    forward_half(f + HALF, 1);
}

void poly_inverse_ntt(poly *a) {
    __m256i *f = (__m256i *)a->c;
    inverse_half(f, 0);
    inverse_half(f + HALF, 1);
    UNROLL
    for (int i = 0; i < HALF; i++) {
        const __m256i x = f[i];
        const __m256i y = f[i + HALF];
        f[i] = multiply(_mm256_add_epi16(x, y), constant_twiddle(SCALE));
        f[i + HALF] = multiply(_mm256_sub_epi16(y, x), constant_twiddle(SCALE_ZETA));
    }
}

/* For each residue (b0, b1), a factor holds R (b0, gamma b1) and, one vector on, R (b1, b0).
 * Each coefficient of a product is then a single multiply-add of pairs. */
void poly_prepare(poly_factor *factor, const poly *a) {
    const __m256i swap = _mm256_setr_epi8(2, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13, 2,
                                          3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13);
    __m256i *out = (__m256i *)factor->c;
    for (int i = 0; i < VECTORS; i++) {
        const __m256i b = ((const __m256i *)a->c)[i];
        *out++ = multiply(b, table_twiddle(GAMMAS[0], GAMMAS[1], i));
        *out++ = multiply(_mm256_shuffle_epi8(b, swap), constant_twiddle(PREPARE));
    }
}

void poly_dot(poly *r, const poly a[K], const poly_factor b[K]) {
    for (size_t i = 0; i < N; i += LANES) {
        __m256i c0 = _mm256_setzero_si256();
        __m256i c1 = _mm256_setzero_si256();
        UNROLL
        for (size_t j = 0; j < K; j++) {
            const __m256i x = load16(a[j].c + i);
            c0 = _mm256_add_epi32(c0, _mm256_madd_epi16(x, load16(b[j].c + 2 * i)));
            c1 = _mm256_add_epi32(c1, _mm256_madd_epi16(x, load16(b[j].c + 2 * i + LANES)));
        }
        store16(r->c + i, reduce_if(DOT_BOUND >= (int)Q, mod_divide_by_r16(c0, c1, Q, Q_INVERSE)));
    }
}
