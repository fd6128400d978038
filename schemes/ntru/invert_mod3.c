/* Algorithm 10, bitsliced, in the form of Bernstein and Yang's division steps ("Fast constant-time
 * gcd computation and modular inversion").
 *
 * After k steps, b a = x^k u and c a = x^k v modulo (3, Phi). A step cancels u's constant term with
 * v's and divides u by x; the old u replaces v if its bound on the degree is the lower. After
 * 2 (n - 1) steps v is a constant, whenever the paper's loop would have stopped, so no step is
 * masked and the final rotation is public: x^-k = x^2. */
#include "common/ct.h"
#include "invert.h"
#include "vector.h"

enum {
    SLICES = CEILING(N, 64 * SLICE_WORDS),
    WORDS = SLICES * SLICE_WORDS,
    ROWS = CEILING(N, WORDS), /* the bits of a word that are in use */
};

_Static_assert(2 + ROWS * WORDS <= POLY_LENGTH, "the last row must lie within a polynomial");

/* Where `nonzero` is clear, `negative` is arbitrary. */
typedef struct {
    slice nonzero, negative;
} trits;

/* Coefficient i is at position i / SLICES of slice i % SLICES. Multiplying or dividing by x then
 * renames the slices, and shifts only one. */
typedef struct {
    trits at[SLICES];
} sliced;

/* The same bits, with coefficient i in bit i / WORDS of word i % WORDS. */
typedef struct {
    uint64_t nonzero[WORDS], negative[WORDS];
} planes;

typedef union {
    slice whole;
    uint64_t words[SLICE_WORDS];
} slice_words;

static ALWAYS_INLINE slice gather(const uint64_t plane[WORDS], int index) {
    slice_words x;
    for (int i = 0; i < SLICE_WORDS; i++) {
        x.words[i] = plane[i * SLICES + index];
    }
    return x.whole;
}

static ALWAYS_INLINE void scatter(uint64_t plane[WORDS], int index, slice whole) {
    const slice_words x = {whole};
    for (int i = 0; i < SLICE_WORDS; i++) {
        plane[i * SLICES + index] = x.words[i];
    }
}

static void slice_poly(sliced *r, const poly *a, planes *p) {
    *p = (planes){0};
    for (int row = ROWS - 1; row >= 0; row--) {
        for (int i = 0; i < WORDS; i++) {
            const uint64_t trit = a->c[row * WORDS + i];
            p->nonzero[i] = p->nonzero[i] << 1 | (trit & 1);
            p->negative[i] = p->negative[i] << 1 | trit >> 15;
        }
    }
    for (int i = 0; i < SLICES; i++) {
        r->at[i] = (trits){gather(p->nonzero, i), gather(p->negative, i)};
    }
}

/* Writes ROWS WORDS coefficients. */
static void unslice(uint16_t *r, const sliced *a, slice negate, planes *p) {
    for (int i = 0; i < SLICES; i++) {
        scatter(p->nonzero, i, a->at[i].nonzero);
        scatter(p->negative, i, (a->at[i].negative ^ negate) & a->at[i].nonzero);
    }
    for (int row = 0; row < ROWS; row++) {
        for (int i = 0; i < WORDS; i++) {
            const uint64_t nonzero = p->nonzero[i] >> row & 1;
            r[row * WORDS + i] = (uint16_t)(nonzero - 2 * (p->negative[i] >> row & 1));
        }
    }
}

/* Returns x + s y. Where `swap` is set, which needs s != 0, it also replaces y by x. */
static ALWAYS_INLINE trits eliminate(trits x, trits *y, trits s, slice swap) {
    const slice added = y->nonzero & s.nonzero;
    const slice just_one = x.nonzero ^ added;
    const slice opposite = x.negative ^ y->negative;
    const slice flip = added & (opposite ^ x.nonzero ^ s.negative);
    y->nonzero ^= just_one & swap;
    y->negative ^= opposite & swap;
    return (trits){just_one | flip, x.negative ^ flip};
}

void poly_invert_mod3(poly *r, const poly *a) {
    struct {
        sliced u, v, b, c;
        planes planes;
    } s;

    slice_poly(&s.u, a, &s.planes);
    s.v = s.b = s.c = (sliced){0};
    for (int i = 0; i < WORDS; i++) {
        s.planes.nonzero[i] = ~(uint64_t)0 >> (64 - CEILING(N - i, WORDS)); /* Phi */
    }
    for (int i = 0; i < SLICES; i++) {
        s.v.at[i].nonzero = gather(s.planes.nonzero, i);
    }
    s.b.at[0].nonzero = (slice){1};

    slice excess = {0};             /* of u's bound on the degree over v's, in every word */
    slice v_positive = ~(slice){0}; /* of the constant term, which is never 0 */
    for (int k = 0; k < 2 * (N - 1); k++) {
        const slice u_negative = slice_first(s.u.at[0].negative);
        const trits factor = {slice_first(s.u.at[0].nonzero), u_negative ^ v_positive};
        const slice swap = factor.nonzero & slice_negative(excess);
        excess = (excess ^ swap) + ~swap; /* negated on a swap, and less 1 */
        v_positive ^= swap & ~factor.negative;

        const trits lowest = eliminate(s.u.at[0], &s.v.at[0], factor, swap);
        UNROLL
        for (int i = 1; i < SLICES; i++) {
            s.u.at[i - 1] = eliminate(s.u.at[i], &s.v.at[i], factor, swap);
        }
        s.u.at[SLICES - 1] = (trits){slice_down(lowest.nonzero), slice_down(lowest.negative)};

        trits highest = s.c.at[SLICES - 1];
        s.b.at[SLICES - 1] = eliminate(s.b.at[SLICES - 1], &highest, factor, swap);
        UNROLL
        for (int i = SLICES - 2; i >= 0; i--) {
            s.c.at[i + 1] = s.c.at[i];
            s.b.at[i] = eliminate(s.b.at[i], &s.c.at[i + 1], factor, swap);
        }
        s.c.at[0] = (trits){slice_up(highest.nonzero), slice_up(highest.negative)};
    }

    unslice(r->c + 2, &s.c, ~v_positive, &s.planes);
    r->c[0] = r->c[N];
    r->c[1] = r->c[N + 1];
    poly_truncate(r, N);
    ct_wipe(&s, sizeof s);
}
