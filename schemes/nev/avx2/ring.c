/* The partial NTT, and the arithmetic of residues.h sixteen slots at a time. */
#include "avx2/vector.h"
#include "common/repeat.h"
#include "ntt.h"

static ALWAYS_INLINE lanes multiply(lanes a, lanes b) {
    return lanes_mod_multiply(a, b, lanes_low(b, factor(Q_INVERSE)), Q);
}

typedef lanes twiddle;

static ALWAYS_INLINE lanes scale(lanes a, twiddle w) {
    return multiply(a, w);
}

static ALWAYS_INLINE twiddle outer_twiddle(int block) {
    static const int16_t OUTER[8] = {REPEAT_8(TWIDDLE, 0)};
    return splat(OUTER[block]);
}

#include "residues.h"           /* kernel code */
#include "vector/butterflies.h" /* kernel code */

/* A sub-polynomial is eight vectors, or four. The outer layers pair whole vectors. The other four
 * stay within a pair of vectors, where a position has the bits (vector, half; w2, w1, w0) and
 * starts out holding the index (i4, i3; i2, i1, i0). Shuffles bring each bit in turn to the
 * vector's place:
 *
 *   distance    forward               inverse
 *   8           (i3, i4; i2, i1, i0)  (i3, i4; i0, i1, i2)
 *   4           (i2, i4; i1, i0, i3)  (i2, i4; i3, i0, i1)
 *   2           (i1, i4; i0, i3, i2)  (i1, i4; i2, i3, i0)
 *   1           (i0, i4; i3, i2, i1)  (i0, i4; i1, i2, i3)
 */
enum { VECTORS = SLOTS / LANES, PAIRS = VECTORS / 2, TOGETHER = 4 };

/* The block of lane j of the pairs, in the layer that has VECTORS m blocks. The inverse of a
 * block's factor is minus that of its mirror image within the layer. */
#define REVERSE_3(w) (0x73516240 >> (w) % 8 * 4 & 7)
#define FORWARD(m, j) TWIDDLE(VECTORS *(m) + (j) / 8 * (m) + (j) % (m))
#define INVERSE(m, j) TWIDDLE(2 * VECTORS * (m) - 1 - (j) / 8 * (m) - REVERSE_3(j) % (m))
#define FORWARD_LANE(j) FORWARD(1 << (j) / (SLOTS / 2), (j) % (SLOTS / 2))
#define INVERSE_LANE(j) INVERSE(8 >> (j) / (SLOTS / 2), (j) % (SLOTS / 2))

static const _Alignas(32) int16_t INNER_FORWARD[4 * PAIRS * LANES] = {
    REPEAT_SLOTS(FORWARD_LANE, 0), REPEAT_SLOTS(FORWARD_LANE, SLOTS)};
static const _Alignas(32) int16_t INNER_INVERSE[4 * PAIRS * LANES] = {
    REPEAT_SLOTS(INVERSE_LANE, 0), REPEAT_SLOTS(INVERSE_LANE, SLOTS)};

/* These two move a pair, and exchange the bits `vector` and `half` on the way. */
static ALWAYS_INLINE void load_exchanged(lanes pair[2], const int16_t *from) {
    const __m128i *halves = (const __m128i *)from;
    pair[0] = _mm256_loadu2_m128i(halves + 2, halves);
    pair[1] = _mm256_loadu2_m128i(halves + 3, halves + 1);
}

static ALWAYS_INLINE void store_exchanged(int16_t *to, const lanes pair[2]) {
    lanes_store(to, _mm256_permute2x128_si256(pair[0], pair[1], 0x20));
    lanes_store(to + LANES, _mm256_permute2x128_si256(pair[0], pair[1], 0x31));
}

/* Rotates the bits (vector, w2, w1, w0) to the left. */
static ALWAYS_INLINE void interleave(lanes pair[2]) {
    const lanes low = _mm256_unpacklo_epi16(pair[0], pair[1]);
    pair[1] = _mm256_unpackhi_epi16(pair[0], pair[1]);
    pair[0] = low;
}

/* Exchanges the bits w2 and w0. */
static ALWAYS_INLINE void reverse_bits(lanes pair[2]) {
#define SOURCE(j) (0x0100 + 0x0202 * REVERSE_3(j))
    const lanes order = _mm256_setr_epi16(REPEAT_16(SOURCE, 0));
#undef SOURCE
    pair[0] = _mm256_shuffle_epi8(pair[0], order);
    pair[1] = _mm256_shuffle_epi8(pair[1], order);
}

/* The other four, on pair p of TOGETHER sub-polynomials, which share their factors. */

static ALWAYS_INLINE void inner_forward(int16_t *c, int p) {
    lanes x[TOGETHER][2];
    UNROLL
    for (int layer = 0; layer < 4; layer++) {
        const twiddle w = lanes_load(INNER_FORWARD + (layer * PAIRS + p) * LANES);
        UNROLL
        for (int s = 0; s < TOGETHER; s++) {
            if (layer == 0) {
                load_exchanged(x[s], c + s * SLOTS);
            } else {
                interleave(x[s]);
            }
            forward_butterfly(x[s], x[s] + 1, w);
        }
    }
    UNROLL
    for (int s = 0; s < TOGETHER; s++) {
        interleave(x[s]);
        store_exchanged(c + s * SLOTS, x[s]);
    }
}

static ALWAYS_INLINE void inner_inverse(int16_t *c, int p) {
    lanes x[TOGETHER][2];
    UNROLL
    for (int s = 0; s < TOGETHER; s++) {
        load_exchanged(x[s], c + s * SLOTS);
        reverse_bits(x[s]);
        x[s][0] = multiply(x[s][0], splat(SCALE));
        x[s][1] = multiply(x[s][1], splat(SCALE));
    }
    UNROLL
    for (int layer = 0; layer < 4; layer++) {
        const twiddle w = lanes_load(INNER_INVERSE + (layer * PAIRS + p) * LANES);
        UNROLL
        for (int s = 0; s < TOGETHER; s++) {
            interleave(x[s]);
            inverse_butterfly(x[s], x[s] + 1, w);
            x[s][0] = INVERSE_REDUCES(layer) ? reduce(x[s][0]) : x[s][0];
        }
    }
    UNROLL
    for (int s = 0; s < TOGETHER; s++) {
        reverse_bits(x[s]);
        store_exchanged(c + s * SLOTS, x[s]);
    }
}

void poly_ntt(poly *a) {
    outer_layers(a, true);
    for (int start = 0; start < N; start += TOGETHER * SLOTS) {
        for (int p = 0; p < PAIRS; p++) {
            inner_forward(a->c + start + 2 * p * LANES, p);
        }
    }
}

void poly_inverse_ntt(poly *a) {
    for (int start = 0; start < N; start += TOGETHER * SLOTS) {
        for (int p = 0; p < PAIRS; p++) {
            inner_inverse(a->c + start + 2 * p * LANES, p);
        }
    }
    outer_layers(a, false);
}
