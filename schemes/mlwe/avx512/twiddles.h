/* The factors of avx512/ntt.c. Its shuffles leave the blocks of a layer in their natural order, so
 * a vector of factors is a run of one table, repeated. */
#ifndef MLWE_AVX512_TWIDDLES_H
#define MLWE_AVX512_TWIDDLES_H

#include "avx512/arithmetic.h"
#include "common/repeat.h"

enum {
    VECTORS = PART / LANES,
    OUTER_LAYERS = PART == 256 ? 3 : 4,
    INNER_LAYERS = LAYERS - OUTER_LAYERS,
    WORD_LAYERS = 4,   /* the inner layers that keep two neighbouring coefficients together */
    BLOCKS = PART / 2, /* the blocks up to the last of those */
};

#if PART == 256
#define EACH_BLOCK REPEAT_128
#else
#define EACH_BLOCK REPEAT_256
#endif

typedef struct {
    _Alignas(lanes) uint32_t factor[BLOCKS];
    uint32_t companion[BLOCKS];
} twiddle_table;

#define FORWARD_FACTOR(i) TWICE(i, 1)
#define FORWARD_COMPANION(i) TWICE(i, Q_INVERSE)
static const twiddle_table FORWARD = {{EACH_BLOCK(FORWARD_FACTOR, 0)},
                                      {EACH_BLOCK(FORWARD_COMPANION, 0)}};

/* The inverse takes each layer's factors in reverse. */
#define REVERSED_FACTOR(i) TWICE(BLOCKS - 1 - (i), 1)
#define REVERSED_COMPANION(i) TWICE(BLOCKS - 1 - (i), Q_INVERSE)
static const twiddle_table REVERSED = {{EACH_BLOCK(REVERSED_FACTOR, 0)},
                                       {EACH_BLOCK(REVERSED_COMPANION, 0)}};

/* The `count` entries from `first`, repeated. */
static ALWAYS_INLINE lanes repeat_entries(const uint32_t *first, int count) {
    switch (count) {
    case 1:
        return _mm512_set1_epi32((int)*first);
    case 2:
        return _mm512_broadcastq_epi64(_mm_loadl_epi64((const __m128i *)first));
    case 4:
        return _mm512_broadcast_i32x4(_mm_load_si128((const __m128i *)first));
    case 8:
        return _mm512_broadcast_i64x4(_mm256_load_si256((const __m256i *)first));
    default:
        return _mm512_load_si512(first);
    }
}

static ALWAYS_INLINE twiddle run_of(const twiddle_table *table, int first, int count) {
    /* Unless the table is hidden, the compiler stores each run again as a whole vector, or builds
     * it from immediates on the port that shuffles. */
    __asm__("" : "+r"(table));
    return (twiddle){repeat_entries(table->factor + first, count),
                     repeat_entries(table->companion + first, count)};
}

static ALWAYS_INLINE twiddle outer_twiddle(int block) {
    return run_of(&FORWARD, block, 1);
}

#ifdef PARAM_NTT_FULL
#define LAST_FACTOR(i) NEIGHBOURS(BLOCKS / 2 + (i), 1)
#define LAST_COMPANION(i) NEIGHBOURS(BLOCKS / 2 + (i), Q_INVERSE)
#if PART == 256
#define EACH_LAST REPEAT_64
#else
#define EACH_LAST REPEAT_128
#endif
/* The last layer of the full NTT has a factor for each lane. */
_Alignas(lanes) static const uint32_t LAST[2][BLOCKS / 2] = {{EACH_LAST(LAST_FACTOR, 0)},
                                                             {EACH_LAST(LAST_COMPANION, 0)}};
#endif

/* For inner layer 0 to 4 of the forward transform, and a pair of vectors. */
static ALWAYS_INLINE twiddle forward_twiddle(int inner, int pair) {
#ifdef PARAM_NTT_FULL
    if (inner == WORD_LAYERS) {
        return table_twiddle(LAST[0], LAST[1], pair);
    }
#endif
    const int count = 2 << inner;
    return run_of(&FORWARD, (VECTORS << inner) + pair * count, count);
}

/* What undoes forward_twiddle. */
static ALWAYS_INLINE twiddle inverse_twiddle(int inner, int pair) {
    if (inner == WORD_LAYERS) {
        const twiddle w = forward_twiddle(inner, VECTORS / 2 - 1 - pair);
        return (twiddle){lanes_reverse(w.factor), lanes_reverse(w.companion)};
    }
    const int count = 2 << inner;
    return run_of(&REVERSED, BLOCKS - (2 * VECTORS << inner) + pair * count, count);
}

#endif
