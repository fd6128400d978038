/* The division steps of ../invert_mod3.c, arranged for a state that fits in the registers.
 *
 * With b and c divided by x^k, a step does to them just what it does to u and v. So there are only
 * two polynomials, X = u + x^2n b and Y = v + x^2n c. In 2 (n - 1) steps neither b nor c reaches
 * their constant terms, and Y ends as the constant v plus v times the inverse.
 *
 * Each step waits for the constant terms that the last one left, and spreading those over a vector
 * takes longer than the step. The scalar units therefore run ahead on a copy of the lowest 64
 * coefficients, and hand their decisions over. */
#include "common/simd/avx512.h"

#include "avx512/permute.h"
#include "common/ct.h"
#include "common/spills.h"
#include "invert.h"
#include "vector.h"

enum {
    SLICES = CEILING(2 * N + 1, 512),
    ROW = SLICES * WIDTH, /* coefficients */
    STEPS = 2 * (N - 1),
    HEAD = ROW < 64 ? ROW : 64, /* coefficients in a copy, and so the steps that it lasts */
};

/* Where `nonzero` is clear, `negative` is arbitrary. */
typedef struct {
    __m512i nonzero, negative;
} trits;

/* Coefficient i is in slice i % SLICES, so that dividing by x shifts only one. There it is in lane
 * i % ROW / SLICES and bit i / ROW, both counted from the top. */
typedef struct {
    __m512i nonzero[SLICES], negative[SLICES];
} sliced;

/* Coefficient i is in bit i, counted from the top. */
typedef struct {
    uint64_t nonzero, negative;
} head;

/* Masks: X becomes (X + s Y) / x, and on a swap Y becomes the old X. */
typedef struct {
    uint64_t s_nonzero, s_positive, swap;
} decision;

/* For each lane of a slice, i % ROW of its coefficients. */
static ALWAYS_INLINE word_vector places(int index) {
    return (WIDTH - 1 - word_index()) * SLICES + (uint16_t)index;
}

/* Looks up lanes, numbered through all the vectors. */
static ALWAYS_INLINE __m512i pick(const __m512i from[SLICES], word_vector sources) {
    __m512i found = _mm512_setzero_si512();
    UNROLL
    for (int i = 0; i < SLICES; i++) {
        const __m512i candidates = _mm512_permutexvar_epi16((__m512i)sources, from[i]);
        found |= candidates & (__m512i)(sources / WIDTH == (uint16_t)i);
    }
    return found;
}

static ALWAYS_INLINE void slice_poly(sliced *r, const poly *a) {
    sliced in_order = {0};
    UNROLL
    for (int i = 0; i < CEILING(N, WIDTH); i++) {
        const vec trit = vec_load(a->c + WIDTH * i);
        const vec bit = vec_splat(0x8000 >> i / SLICES);
        in_order.nonzero[i % SLICES] |= (__m512i)(trit * bit & bit);
        in_order.negative[i % SLICES] |= (__m512i)(trit & bit);
    }
    UNROLL
    for (int i = 0; i < SLICES; i++) {
        r->nonzero[i] = pick(in_order.nonzero, places(i));
        r->negative[i] = pick(in_order.negative, places(i));
    }
}

/* Writes n + 2 coefficients or more: a times the mask `keep`, and negated under `negate`. */
static ALWAYS_INLINE void unslice(poly *r, const sliced *a, uint64_t keep, uint64_t negate) {
    UNROLL
    for (int i = 0; i < SLICES; i++) {
        const word_vector place = word_index() + (uint16_t)(WIDTH * i);
        const word_vector sources = place % SLICES * WIDTH + (WIDTH - 1 - place / SLICES);
        vec nonzero = (vec)(pick(a->nonzero, sources) & (int64_t)keep);
        vec negative = (vec)(pick(a->negative, sources) ^ (int64_t)negate);
        for (int at = WIDTH * i; at < N + 2; at += ROW) {
            const vec sign = (vec)lanes_negative((lanes)negative) | 1;
            vec_store(r->c + at, sign & (vec)lanes_negative((lanes)nonzero));
            nonzero += nonzero;
            negative += negative;
        }
    }
}

static ALWAYS_INLINE uint64_t lowest_bits(const __m512i plane[SLICES]) {
    uint64_t bits = 0;
    UNROLL
    for (int i = 0; i < SLICES; i++) {
        const int count = CEILING(HEAD - i, SLICES);
        uint64_t targets = 0;
        UNROLL
        for (int j = 0; j < count; j++) {
            targets |= (uint64_t)1 << (63 - i - SLICES * j);
        }
        bits |= _pdep_u64(_mm512_movepi16_mask(plane[i]) >> (WIDTH - count), targets);
    }
    return bits;
}

static ALWAYS_INLINE head head_of(const sliced *a) {
    return (head){lowest_bits(a->nonzero), lowest_bits(a->negative)};
}

/* Hides a value from the optimiser. */
static ALWAYS_INLINE uint64_t hidden(uint64_t x) {
    __asm__("" : "+r"(x));
    return x;
}

/* With the count in a register, the shift needs no copy of x, and gives no mask to branch on. */
static ALWAYS_INLINE uint64_t top_mask(uint64_t x) {
    return (uint64_t)((int64_t)x >> hidden(63));
}

/* A step on the copies. `excess` is that of u's bound on the degree over v's. */
static ALWAYS_INLINE void decide(decision *d, head *x, head *y, uint64_t *excess) {
    const uint64_t opposite = hidden(x->negative ^ y->negative);
    const uint64_t s_nonzero = top_mask(x->nonzero);
    const uint64_t s_positive = top_mask(opposite);
    const uint64_t swap = top_mask(*excess) & s_nonzero;
    *d = (decision){s_nonzero, s_positive, swap};
    __asm__ volatile("" : "+m"(*d)); /* a broadcast from memory needs no vector unit */

    y->negative = x->negative ^ hidden(opposite & ~swap);
    *excess = (*excess ^ swap) + ~swap; /* negated on a swap, and less 1 */
    const uint64_t added = y->nonzero & s_nonzero;
    const uint64_t flip = added & ~(hidden(opposite ^ x->nonzero) ^ s_positive);
    const uint64_t just_one = x->nonzero ^ added;
    y->nonzero ^= just_one & swap;
    *x = (head){(just_one | flip) << 1, (x->negative ^ flip) << 1};
}

/* The truth tables of vpternlogq's operands. It overwrites the first. */
enum { A = 0xF0, B = 0xCC, C = 0xAA };
#define LOGIC(a, b, c, formula) _mm512_ternarylogic_epi64(a, b, c, (formula) & 0xFF)

/* x + s y. With few slices a step waits for latencies, and the shallower circuit is worth the copy
 * of a register that it needs. */
static ALWAYS_INLINE trits add_multiple(trits x, trits y, __m512i s_nonzero, __m512i s_positive) {
    const __m512i added = y.nonzero & s_nonzero;
    const __m512i alike = LOGIC(s_positive, x.negative, y.negative, A ^ B ^ C); /* x and s y */
    if (SLICES <= 2) {
        const __m512i sign = LOGIC(s_positive, x.nonzero, y.negative, ~(A ^ B ^ C));
        return (trits){LOGIC(alike, x.nonzero, added, (B ^ C) | (A & B)),
                       LOGIC(sign, x.negative, added, (A & C) | (B & ~C))};
    }
    const __m512i flip = LOGIC(alike, x.nonzero, added, ~(A ^ B) & C);
    return (trits){LOGIC(added, x.nonzero, flip, (A ^ B) | C), x.negative ^ flip};
}

/* Every coefficient of the slice moves to the place before it; the lowest drops out. */
static ALWAYS_INLINE __m512i moved_down(__m512i x) {
    const __m512i rotated = permute_words(x, word_index() - 1);
    return _mm512_mask_add_epi16(rotated, 1, rotated, rotated);
}

static ALWAYS_INLINE void step(sliced *x, sliced *y, const decision *d) {
    const __m512i s_nonzero = _mm512_set1_epi64((int64_t)d->s_nonzero);
    const __m512i s_positive = _mm512_set1_epi64((int64_t)d->s_positive);
    const __m512i swap = hide_mask(_mm512_set1_epi64((int64_t)d->swap));
    trits lowest = {0};
    UNROLL
    for (int i = 0; i < SLICES; i++) {
        const trits old = {x->nonzero[i], x->negative[i]};
        const trits other = {y->nonzero[i], y->negative[i]};
        const trits sum = add_multiple(old, other, s_nonzero, s_positive);
        y->nonzero[i] = LOGIC(other.nonzero, old.nonzero, swap, (A & ~C) | (B & C));
        y->negative[i] = LOGIC(other.negative, old.negative, swap, (A & ~C) | (B & C));
        if (i == 0) {
            lowest = sum;
        } else {
            x->nonzero[i - 1] = sum.nonzero;
            x->negative[i - 1] = sum.negative;
        }
    }
    x->nonzero[SLICES - 1] = moved_down(lowest.nonzero);
    x->negative[SLICES - 1] = moved_down(lowest.negative);
}

static NEVER_INLINE void invert(poly *r, const poly *a) {
    sliced x;
    sliced y = {0};
    decision d;

    slice_poly(&x, a);
    UNROLL
    for (int i = 0; i < SLICES; i++) {
        const word_vector place = places(i);
        x.nonzero[i] |= (__m512i)((word_vector)(place == 2 * N % ROW) & 0x8000 >> 2 * N / ROW);
        y.nonzero[i] = (__m512i) ~(vec_splat(-1) >> (N + ROW - 1 - place) / ROW); /* Phi */
    }

    uint64_t excess = 0;
    for (int left = STEPS; left > 0; left -= HEAD) {
        head x_head = head_of(&x);
        head y_head = head_of(&y);
        for (int k = left < HEAD ? left : HEAD; k > 0; k--) {
            decide(&d, &x_head, &y_head, &excess);
            step(&x, &y, &d);
        }
    }

    /* Y has no term in x, unless a is 0 and v is still Phi. */
    const head end = head_of(&y);
    unslice(r, &y, ~top_mask(end.nonzero << 1), top_mask(end.negative));
    r->c[0] = r->c[N];
    r->c[1] = r->c[N + 1];
    poly_truncate(r, N);
}

/* The state lives in registers, and what does not fit is spilled to places that have no name. This
 * frame lies where that of `invert` did, and is the larger. */
enum { FRAME_BYTES = 4 * sizeof(sliced) + 1024 };
DEFINE_WIPE_STACK(wipe_stack, FRAME_BYTES)

void poly_invert_mod3(poly *r, const poly *a) {
    invert(r, a);
    wipe_stack(FRAME_BYTES);
}
