/* A product modulo x^n - 1 is a Hankel matrix (constant along its antidiagonals, which run through
 * one factor twice) times a vector (the other factor, reversed). The transposes of Toom-4 and of
 * Karatsuba's method split it with the same counts of subproducts as in section 6.1 of the paper,
 * but leave no double-length result to reduce, and the small products fill whole vectors without
 * transposing the data. A matrix of size s is stored as its 2 s antidiagonals, the last unused. */
#include "multiply.h"

#include "vector.h"

typedef void base_product(uint16_t r[restrict ROOM(BASE)], const uint16_t *h, const uint16_t *v);
typedef void hankel_product(uint16_t *restrict r, const uint16_t *h, const uint16_t *v,
                            uint16_t *restrict spare, base_product *base);

/* With blocks of size s:  r0 = H1 (v0 + v1) + (H0 - H1) v0,  r1 = H1 (v0 + v1) - (H1 - H2) v1. */
static ALWAYS_INLINE void karatsuba(uint16_t *restrict r, const uint16_t *h, const uint16_t *v,
                                    uint16_t *restrict spare, base_product *base, int s,
                                    hankel_product *half) {
    uint16_t *differences = spare;
    uint16_t *sum = differences + ROOM(3 * s);
    uint16_t *shared = sum + ROOM(s);
    uint16_t *upper = shared + ROOM(s);
    uint16_t *lower = upper + ROOM(s);
    uint16_t *rest = lower + ROOM(s);

    for (int i = 0; i < s; i += WIDTH) {
        vec_store(sum + i, vec_load(v + i) + vec_load(v + s + i));
    }
    for (int i = 0; i < 3 * s; i += WIDTH) {
        vec_store(differences + i, vec_load(h + i) - vec_load(h + s + i));
    }
    half(shared, h + s, sum, rest, base);
    half(upper, differences, v, rest, base);
    half(lower, differences + s, v + s, rest, base);
    for (int i = 0; i < s; i += WIDTH) {
        vec_store(r + i, vec_load(shared + i) + vec_load(upper + i));
    }
    for (int i = 0; i < s; i += WIDTH) {
        vec_store(r + s + i, vec_load(shared + i) - vec_load(lower + i));
    }
}

static void depth_0(uint16_t *restrict r, const uint16_t *h, const uint16_t *v,
                    uint16_t *restrict spare, base_product *base) {
    (void)spare;
    (BYTE_PRODUCTS ? base : hankel_base)(r, h, v); /* a direct call where there is no choice */
}

/* A function for each depth, so that every loop has a constant length. */
#define DEFINE_DEPTH(depth, below)                                                                 \
    static NEVER_INLINE void depth_##depth(uint16_t *restrict r, const uint16_t *h,                \
                                           const uint16_t *v, uint16_t *restrict spare,            \
                                           base_product *base) {                                   \
        karatsuba(r, h, v, spare, base, BASE << (below), depth_##below);                           \
    }

DEFINE_DEPTH(1, 0)
DEFINE_DEPTH(2, 1)
DEFINE_DEPTH(3, 2)
DEFINE_DEPTH(4, 3)
DEFINE_DEPTH(5, 4)

/* What a point costs: the bits that its product loses, and the factors by which the entries of its
 * matrix and of its vector can exceed the coefficients. */
typedef struct {
    int lost_bits, matrix_growth, vector_growth;
} point_costs;

/* Each level of Karatsuba's method doubles the entries. */
static ALWAYS_INLINE base_product *fastest_base(hints known, point_costs costs) {
#if BYTE_PRODUCTS
    if (known.bits != 0 && known.bits + costs.lost_bits <= 8) {
        return hankel_low;
    }
    const int growth = GREATER(costs.matrix_growth, known.bound * costs.vector_growth);
    if (known.bound != 0 && growth << DEPTH <= SMALL_ENTRY) {
        return hankel_small;
    }
#endif
    (void)known;
    (void)costs;
    return hankel_base;
}

static ALWAYS_INLINE void multiply_part(uint16_t *restrict r, const uint16_t *h, const uint16_t *v,
                                        base_product *base, workspace *w) {
    hankel_product *const depths[] = {depth_0, depth_1, depth_2, depth_3, depth_4, depth_5};
    depths[DEPTH](r, h, v, w->halves, base);
}

#if PARAM_LOG_Q <= 13

/* Block i of the result is the sum, over the points p, of p^i L_p(H) v(p). L_p is Lagrange's
 * polynomial, with block H_k in place of x^k. Its numerator is x (x^2 - 1) (x^2 - 4) (2 x - 1)
 * without the factor that vanishes at p, and its denominator is left to `combine`. */
enum { ZERO, ONE, MINUS_ONE, TWO, MINUS_TWO, HALF, INFINITE };

/* The bits are the factors of 2 in a denominator. A growth is the sum of the magnitudes of the
 * coefficients: those of the numerator, and those of v(p). */
static const point_costs COSTS[POINTS] = {
    [ZERO] = {2, 30, 1},       [ONE] = {1, 20, 4},   [MINUS_ONE] = {1, 28, 4}, [TWO] = {3, 14, 15},
    [MINUS_TWO] = {3, 14, 15}, [HALF] = {1, 10, 15}, [INFINITE] = {1, 30, 1},
};

static void evaluate_matrix(workspace *w) {
    for (int i = 0; i < 2 * PART; i += WIDTH) {
        vec h[POINTS];
        vec e[POINTS - 1]; /* x^k (2 x - 1) */
        vec a[POINTS - 3]; /* that times x^2 - 4 */
        UNROLL
        for (int k = 0; k < POINTS; k++) {
            h[k] = vec_load(w->matrix + k * PART + i);
        }
        UNROLL
        for (int k = 0; k < POINTS - 1; k++) {
            e[k] = 2 * h[k + 1] - h[k];
        }
        UNROLL
        for (int k = 0; k < POINTS - 3; k++) {
            a[k] = e[k + 2] - 4 * e[k];
        }
        const vec even = e[4] - e[2];
        const vec odd = 2 * (e[3] - e[1]);
        vec_store(w->matrices[ZERO] + i, a[2] - a[0]);
        vec_store(w->matrices[ONE] + i, a[2] + a[1]);
        vec_store(w->matrices[MINUS_ONE] + i, a[2] - a[1]);
        vec_store(w->matrices[TWO] + i, even + odd);
        vec_store(w->matrices[MINUS_TWO] + i, even - odd);
        vec_store(w->matrices[HALF] + i, h[5] - h[3] - 4 * (h[3] - h[1]));
        vec_store(w->matrices[INFINITE] + i, a[3] - a[1]);
    }
}

/* The value at 1/2 is scaled by 8, here and in `combine`. */
static void evaluate_vector(workspace *w) {
    for (int i = 0; i < PART; i += WIDTH) {
        const vec v0 = vec_load(w->vector + i);
        const vec v1 = vec_load(w->vector + PART + i);
        const vec v2 = vec_load(w->vector + 2 * PART + i);
        const vec v3 = vec_load(w->vector + 3 * PART + i);
        const vec even = v0 + 4 * v2;
        const vec odd = 2 * (v1 + 4 * v3);
        vec_store(w->vectors[ZERO] + i, v0);
        vec_store(w->vectors[ONE] + i, (v0 + v2) + (v1 + v3));
        vec_store(w->vectors[MINUS_ONE] + i, (v0 + v2) - (v1 + v3));
        vec_store(w->vectors[TWO] + i, even + odd);
        vec_store(w->vectors[MINUS_TWO] + i, even - odd);
        vec_store(w->vectors[HALF] + i, 2 * (2 * (2 * v0 + v1) + v2) + v3);
        vec_store(w->vectors[INFINITE] + i, v3);
    }
}

/* A product times 8 / (twos odd), modulo 2^16. */
#define SCALED(point, twos, odd)                                                                   \
    (vec_load(w->products[point] + i) * vec_splat(8 / (twos) * (int)INVERSE_MOD_R(odd)))

static ALWAYS_INLINE void store_eighth(uint16_t *to, vec x) {
    vec_store(to, (x & 0xFFFF) >> 3);
}

/* If a part is no whole number of vectors, its last one reaches into the next part. The loop then
 * runs backwards, so that those places are written again. */
static void combine(poly *restrict r, const workspace *restrict w) {
    for (int done = 0; done < PART; done += WIDTH) {
        const int i = PART % WIDTH == 0 ? done : PART / WIDTH * WIDTH - done;
        const vec one = SCALED(ONE, -2, 3);
        const vec minus_one = SCALED(MINUS_ONE, 2, 9);
        const vec two = SCALED(TWO, 8, 9);
        const vec minus_two = SCALED(MINUS_TWO, -8, 15);
        const vec half = SCALED(HALF, 2, 45);
        const vec even[] = {one + minus_one, two + minus_two};
        const vec odd[] = {one - minus_one, two - minus_two};
        store_eighth(r->c + i, even[0] + even[1] + 8 * half + SCALED(ZERO, -4, 1));
        store_eighth(r->c + PART + i, odd[0] + 2 * odd[1] + 4 * half);
        store_eighth(r->c + 2 * PART + i, even[0] + 4 * even[1] + 2 * half);
        store_eighth(r->c + 3 * PART + i, odd[0] + 8 * odd[1] + half + SCALED(INFINITE, 2, 1));
    }
}

static void multiply_whole(poly *r, hints known, workspace *w) {
    if (!known.same_a) {
        evaluate_matrix(w);
    }
    evaluate_vector(w);
    for (int p = 0; p < POINTS; p++) {
        multiply_part(w->products[p], w->matrices[p], w->vectors[p], fastest_base(known, COSTS[p]),
                      w);
    }
    combine(r, w);
}

#else

static void multiply_whole(poly *r, hints known, workspace *w) {
    const point_costs none = {0, 1, 1};
    multiply_part(w->products[0], w->matrix, w->vector, fastest_base(known, none), w);
    memcpy(r->c, w->products[0], sizeof r->c[0] * N);
}

#endif

/* vector[j] = b[PADDED - 1 - j], so matrix[k] = a[k - (PADDED - 1) mod n]. The antidiagonals before
 * the first copy of a meet only b's padding. */
static ALWAYS_INLINE void multiply(poly *r, const poly *a, const poly *b, hints known,
                                   workspace *w) {
    uint16_t *second = w->matrix + PADDED - 1;
    if (!known.same_a) {
        memset(w->matrix, 0, sizeof w->matrix[0] * (PADDED - N));
        for (int i = 0; i < N; i += WIDTH) {
            vec_store(second - N + i, vec_load(a->c + i));
        }
    }
    for (int i = 0; i < PADDED; i += WIDTH) {
        if (!known.same_a) {
            vec_store(second + i, vec_load(a->c + i));
        }
        vec_store(w->vector + i, vec_reverse(vec_load(b->c + PADDED - WIDTH - i)));
    }
    second[PADDED] = 0;
    multiply_whole(r, known, w);
    poly_truncate(r, N);
}

#if BYTE_PRODUCTS

NEVER_INLINE void poly_mul_hinted(poly *r, const poly *a, const poly *b, hints known,
                                  workspace *w) {
    multiply(r, a, b, known, w);
}

void poly_mul(poly *r, const poly *a, const poly *b, workspace *w) {
    poly_mul_hinted(r, a, b, (hints){0}, w);
}

#else

void poly_mul(poly *r, const poly *a, const poly *b, workspace *w) {
    multiply(r, a, b, (hints){0}, w);
}

#endif
