/* The factors of avx2/ntt.c, in the order of its shuffles. Each has its companion beside it. */
#ifndef MLWE_AVX2_TWIDDLES_H
#define MLWE_AVX2_TWIDDLES_H

#include "avx2/arithmetic.h"
#include "common/repeat.h"

enum {
    VECTORS = PART / LANES,
    OUTER_LAYERS = PART == 256 ? 4 : 5,
    INNER_LAYERS = LAYERS - OUTER_LAYERS,
    POSITIONS = PART / 4, /* position p is word p mod 8 in the pair of vectors p / 8 */
};

#if PART == 256
#define EACH_VECTOR REPEAT_16
#define EACH_POSITION REPEAT_64
#else
#define EACH_VECTOR REPEAT_32
#define EACH_POSITION REPEAT_128
#endif

#define FORWARD_0(p, m) TWICE(VECTORS + ((p) >> 2), m)
#define FORWARD_1(p, m) TWICE(2 * VECTORS + ((p) >> 2) * 2 + ((p) & 1), m)
#define FORWARD_2(p, m) TWICE(4 * VECTORS + (p), m)
#define FORWARD_3(p, m) NEIGHBOURS(4 * VECTORS + (p), m)

#define OUTER_FACTOR(block) TWICE(block, 1)
#define OUTER_COMPANION(block) TWICE(block, Q_INVERSE)
#define FACTOR_F0(p) FORWARD_0(p, 1)
#define FACTOR_F1(p) FORWARD_1(p, 1)
#define FACTOR_F2(p) FORWARD_2(p, 1)
#define FACTOR_F3(p) FORWARD_3(p, 1)
#define COMPANION_F0(p) FORWARD_0(p, Q_INVERSE)
#define COMPANION_F1(p) FORWARD_1(p, Q_INVERSE)
#define COMPANION_F2(p) FORWARD_2(p, Q_INVERSE)
#define COMPANION_F3(p) FORWARD_3(p, Q_INVERSE)

/* The inverse takes each layer's factors in reverse. */
#define FACTOR_I0(p) FACTOR_F0(POSITIONS - 1 - (p))
#define FACTOR_I1(p) FACTOR_F1(POSITIONS - 1 - (p))
#define FACTOR_I2(p) FACTOR_F2(POSITIONS - 1 - (p))
#define COMPANION_I0(p) COMPANION_F0(POSITIONS - 1 - (p))
#define COMPANION_I1(p) COMPANION_F1(POSITIONS - 1 - (p))
#define COMPANION_I2(p) COMPANION_F2(POSITIONS - 1 - (p))

typedef struct {
    _Alignas(32) uint32_t factor[POSITIONS];
    uint32_t companion[POSITIONS];
} layer_table;

#define ROW(entry) {EACH_POSITION(entry, 0)}
#define TABLE(layer) {ROW(FACTOR_##layer), ROW(COMPANION_##layer)}

static const uint32_t OUTER[2][VECTORS] = {{EACH_VECTOR(OUTER_FACTOR, 0)},
                                           {EACH_VECTOR(OUTER_COMPANION, 0)}};
static const layer_table FORWARD[INNER_LAYERS] = {
    TABLE(F0),
    TABLE(F1),
    TABLE(F2),
#ifdef PARAM_NTT_FULL
    TABLE(F3),
#endif
};
static const layer_table INVERSE[3] = {TABLE(I0), TABLE(I1), TABLE(I2)};

static ALWAYS_INLINE twiddle outer_twiddle(int block) {
    return (twiddle){_mm256_set1_epi32((int)OUTER[0][block]),
                     _mm256_set1_epi32((int)OUTER[1][block])};
}

/* For inner layer 0 to 3 of the forward transform, and a pair of vectors. */
static ALWAYS_INLINE twiddle forward_twiddle(int inner, int pair) {
    return table_twiddle(FORWARD[inner].factor, FORWARD[inner].companion, pair);
}

/* What undoes forward_twiddle. The full NTT's last layer, the largest table, is not stored twice.
 */
static ALWAYS_INLINE twiddle inverse_twiddle(int inner, int pair) {
    if (inner < 3) {
        return table_twiddle(INVERSE[inner].factor, INVERSE[inner].companion, pair);
    }
    const twiddle w = forward_twiddle(INNER_LAYERS - 1, VECTORS / 2 - 1 - pair);
    return (twiddle){lanes_reverse(w.factor), lanes_reverse(w.companion)};
}

#endif
