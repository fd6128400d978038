/* The partial NTT within registers, and the arithmetic of residues.h 32 slots at a time. */
#include "avx512/vector.h"
#include "common/repeat.h"
#include "ntt.h"

#define WIDE_SUMS /* vpdpwssd adds two products in 32 bits */

static ALWAYS_INLINE lanes multiply(lanes a, lanes b) {
    lanes companion = lanes_low(b, factor(Q_INVERSE));
    __asm__(""
            : "+v"(companion)); /* gcc would regroup the products, and no longer share this one */
    return lanes_mod_multiply(a, b, companion, Q);
}

/* Always a constant, so that the compiler works out its companion. */
typedef int16_t twiddle __attribute__((vector_size(64)));

static ALWAYS_INLINE lanes scale(lanes a, twiddle w) {
    return lanes_mod_multiply(a, (lanes)w, (lanes)((word_vector)w * (uint16_t)Q_INVERSE), Q);
}

static ALWAYS_INLINE twiddle outer_twiddle(int block) {
    static const int16_t OUTER[4] = {REPEAT_4(TWIDDLE, 0)};
    return (twiddle)splat(OUTER[block]);
}

#include "residues.h"           /* kernel code */
#include "vector/butterflies.h" /* kernel code */

/* A sub-polynomial is four vectors, or two. The outer layers pair whole vectors. The other five
 * stay within a pair of vectors, where a position has the bits (vector; l4, l3, l2, l1, l0). One
 * shuffle for each vector brings the next bit of the index to the vector's place:
 *
 *   level   distance   position
 *   5       32         (i5; i4, i3, i2, i1, i0)   as in memory
 *   4       16         (i4; i5, i3, i2, i1, i0)
 *   3       8          (i3; i4, i5, i2, i1, i0)
 *   2       4          (i2; i4, i3, i5, i1, i0)
 *   1       2          (i1; i4, i3, i5, i2, i0)
 *   0       1          (i0; i4, i3, i5, i2, i1)   interleaving gives level 5 again
 *
 * No step needs vpermt2w, which Intel's cores split in three. TOGETHER vectors go side by side. */
enum { PAIRS = ROWS / 2, TOGETHER = 16 };

/* Entry j of a level is for lane j % 32 of pair j / 32, and has i5 at bit `place`. */
#define I5_FIRST(j, place)                                                                         \
    (((j) & 32) | ((j) >> (place) & 1) << 4 | ((j) >> 1 & (16 - (1 << (place)))) |                 \
     (j) % (1 << (place)))
#define BLOCK(j, level, place) ((SLOTS / 2 + I5_FIRST(j, place)) >> (level))
#define LEVEL_0(j) TWIDDLE(BLOCK(j, 0, 2))
#define LEVEL_1(j) TWIDDLE(BLOCK(j, 1, 2))
#define LEVEL_2(j) TWIDDLE(BLOCK(j, 2, 2))
#define LEVEL_3(j) TWIDDLE(BLOCK(j, 3, 3))
#define LEVEL_4(j) TWIDDLE(BLOCK(j, 4, 4))
#if LAYERS == 7
#define EACH_PAIR(level)                                                                           \
    {                                                                                              \
        {REPEAT_32(level, 0)}, {                                                                   \
            REPEAT_32(level, 32)                                                                   \
        }                                                                                          \
    }
#else
#define EACH_PAIR(level)                                                                           \
    {                                                                                              \
        {                                                                                          \
            REPEAT_32(level, 0)                                                                    \
        }                                                                                          \
    }
#endif

static const twiddle INNER[INNER_LAYERS][PAIRS] = {
    EACH_PAIR(LEVEL_0), EACH_PAIR(LEVEL_1), EACH_PAIR(LEVEL_2),
    EACH_PAIR(LEVEL_3), EACH_PAIR(LEVEL_4),
};

/* The inverse of a block's factor is minus that of its mirror image within the layer. */
static ALWAYS_INLINE twiddle mirrored_twiddle(int level, int pair) {
    const twiddle w = INNER[level][PAIRS - 1 - pair];
#define MIRRORED(l) w[LANES - 1 - (l)]
    return (twiddle){REPEAT_32(MIRRORED, 0)};
#undef MIRRORED
}

/* Positions of 32-bit elements, with the vector's bit and that of a level from 2 on exchanged. */
static ALWAYS_INLINE dword_vector exchange_bits(dword_vector position, int level) {
    const dword_vector differ = (position >> 4 ^ position >> (level - 1)) & 1;
    return position ^ differ << 4 ^ differ << (level - 1);
}

/* From one level to the next, either way. */
static ALWAYS_INLINE void change_level(lanes pair[2], int from, int to) {
    const lanes a = pair[0];
    const lanes b = pair[1];
    if (from == 0 || to == 0) {
        pair[0] = even_lanes(a, b);
        pair[1] = odd_lanes(a, b);
    } else if (from == 1 || to == 1) {
        pair[0] = _mm512_mask_shuffle_epi32(a, 0xAAAA, b, _MM_PERM_CDAB);
        pair[1] = _mm512_mask_shuffle_epi32(b, 0x5555, a, _MM_PERM_CDAB);
    } else {
        const dword_vector low = exchange_bits(exchange_bits(dword_index(), to), from);
        const dword_vector high = exchange_bits(exchange_bits(dword_index() + 16, to), from);
        pair[0] = _mm512_permutex2var_epi32(a, (lanes)low, b);
        pair[1] = _mm512_permutex2var_epi32(a, (lanes)high, b);
    }
}

/* From level 0 to memory, and back. */

static ALWAYS_INLINE void store_interleaved(int16_t *to, const lanes pair[2]) {
    lanes_store(to, _mm512_unpacklo_epi16(pair[0], pair[1]));
    lanes_store(to + LANES, _mm512_unpackhi_epi16(pair[0], pair[1]));
}

static ALWAYS_INLINE void load_deinterleaved(lanes pair[2], const int16_t *from) {
    const lanes even_first = _mm512_set4_epi32(0x0F0E0B0A, 0x07060302, 0x0D0C0908, 0x05040100);
    const lanes a = _mm512_shuffle_epi8(lanes_load(from), even_first);
    const lanes b = _mm512_shuffle_epi8(lanes_load(from + LANES), even_first);
    pair[0] = _mm512_unpacklo_epi64(a, b);
    pair[1] = _mm512_unpackhi_epi64(a, b);
}

/* These two are not inlined: in a loop, the compilers would copy every factor to the stack. */

static NEVER_INLINE void forward_layers(int16_t *c) {
    lanes x[TOGETHER];
    UNROLL
    for (int v = 0; v < TOGETHER; v++) {
        x[v] = lanes_load(c + v * LANES);
    }
    UNROLL
    for (int v = 0; v < TOGETHER; v += ROWS) {
        outer_butterflies(x + v, true);
    }
    UNROLL
    for (int level = INNER_LAYERS - 1; level >= 0; level--) {
        UNROLL
        for (int v = 0; v < TOGETHER; v += 2) {
            change_level(x + v, level + 1, level);
            forward_butterfly(x + v, x + v + 1, INNER[level][v / 2 % PAIRS]);
        }
    }
    UNROLL
    for (int v = 0; v < TOGETHER; v += 2) {
        store_interleaved(c + v * LANES, x + v);
    }
}

static NEVER_INLINE void inverse_layers(int16_t *c) {
    lanes x[TOGETHER];
    UNROLL
    for (int v = 0; v < TOGETHER; v += 2) {
        load_deinterleaved(x + v, c + v * LANES);
        x[v] = scale(x[v], (twiddle)splat(SCALE));
        x[v + 1] = scale(x[v + 1], (twiddle)splat(SCALE));
    }
    UNROLL
    for (int level = 0; level < INNER_LAYERS; level++) {
        UNROLL
        for (int v = 0; v < TOGETHER; v += 2) {
            inverse_butterfly(x + v, x + v + 1, mirrored_twiddle(level, v / 2 % PAIRS));
            x[v] = INVERSE_REDUCES(level) ? reduce(x[v]) : x[v];
            change_level(x + v, level, level + 1);
        }
    }
    UNROLL
    for (int v = 0; v < TOGETHER; v += ROWS) {
        outer_butterflies(x + v, false);
    }
    UNROLL
    for (int v = 0; v < TOGETHER; v++) {
        lanes_store(c + v * LANES, x[v]);
    }
}

void poly_ntt(poly *a) {
    for (int start = 0; start < N; start += TOGETHER * LANES) {
        forward_layers(a->c + start);
    }
}

void poly_inverse_ntt(poly *a) {
    for (int start = 0; start < N; start += TOGETHER * LANES) {
        inverse_layers(a->c + start);
    }
}
