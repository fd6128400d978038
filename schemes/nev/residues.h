/* Arithmetic on the 128 residues modulo x^d - gamma_i (sections 6.1 and 6.2), written once for any
 * lane type. The includer defines `lane`, which holds WIDTH slots, and these functions of it:
 * load, store, constant, add, subtract; multiply, which divides by R; reduce, as mod_reduce; and
 * has_zero, which tells without a branch whether a slot is 0. */
#ifndef NEV_RESIDUES_H
#define NEV_RESIDUES_H

#include "common/ct.h"
#include "common/repeat.h"
#include "ntt.h"

enum {
    COLUMNS = SLOTS / WIDTH,

    R_SQUARED = MONTGOMERY(65536 % Q, Q),
};

/* Karatsuba on `size` coefficients multiplies sums of up to that many, of at most a and b each. An
 * output is a signed sum of up to 3^log2(size) such products, and of one product by gamma. */
#define RESIDUE_BOUND(size, a, b)                                                                  \
    (((size) == 8 ? 27 : 9) * (((size) * (a) * (size) * (b) >> 16) + Q / 2 + 1) + PRODUCT_BOUND(Q))

_Static_assert(RESIDUE_BOUND(D, FIELD_BOUND, PRODUCT_BOUND(Q)) <= MULTIPLY_BOUND,
               "a product of residues may overflow");
_Static_assert(2 * RESIDUE_BOUND(4, Q, Q) <= INT16_MAX, "a norm may overflow");

static const _Alignas(32) int16_t GAMMAS[SLOTS] = {REPEAT_128(GAMMA, 0)};

/* product_N gives the 2N - 1 coefficients of a b / R, for operands of N coefficients. */

static ALWAYS_INLINE void product_1(lane *p, const lane *a, const lane *b) {
    p[0] = multiply(a[0], b[0]);
}

static ALWAYS_INLINE void add_halves(lane *sum, const lane *a, int half) {
    UNROLL
    for (int i = 0; i < half; i++) {
        sum[i] = add(a[i], a[half + i]);
    }
}

/* p holds the products of the low and of the high halves, and `middle` that of their sums. */
static ALWAYS_INLINE void karatsuba_join(lane *p, lane *middle, int half) {
    UNROLL
    for (int i = 0; i < 2 * half - 1; i++) {
        middle[i] = subtract(middle[i], add(p[i], p[2 * half + i]));
    }
    p[2 * half - 1] = constant(0);
    UNROLL
    for (int i = 0; i < 2 * half - 1; i++) {
        p[half + i] = add(p[half + i], middle[i]);
    }
}

/* A macro, because a recursive function cannot be inlined. */
#define KARATSUBA(size, half)                                                                      \
    static ALWAYS_INLINE void product_##size(lane *p, const lane *a, const lane *b) {              \
        lane a_sum[half];                                                                          \
        lane b_sum[half];                                                                          \
        lane middle[(size) - 1];                                                                   \
        product_##half(p, a, b);                                                                   \
        product_##half(p + (size), a + (half), b + (half));                                        \
        add_halves(a_sum, a, half);                                                                \
        add_halves(b_sum, b, half);                                                                \
        product_##half(middle, a_sum, b_sum);                                                      \
        karatsuba_join(p, middle, half);                                                           \
    }

KARATSUBA(2, 1)
KARATSUBA(4, 2)
KARATSUBA(8, 4)

/* Reduces a product modulo x^size - gamma, in place. */
static ALWAYS_INLINE void wrap(lane *p, lane gamma, int size) {
    UNROLL
    for (int i = 0; i < size - 1; i++) {
        p[i] = add(p[i], multiply(p[size + i], gamma));
    }
}

void poly_multiply(poly *restrict a, const poly *restrict b) {
    for (int t = 0; t < SLOTS; t += WIDTH) {
        lane x[8];
        lane y[8];
        lane p[15];
        UNROLL
        for (int s = 0; s < D; s++) {
            x[s] = load(a->c + s * SLOTS + t);
            y[s] = multiply(load(b->c + s * SLOTS + t), constant(R_SQUARED));
        }
        if (D == 4) {
            product_4(p, x, y);
        } else {
            product_8(p, x, y);
        }
        wrap(p, load(GAMMAS + t), D);
        UNROLL
        for (int s = 0; s < D; s++) {
            store(a->c + s * SLOTS + t, p[s]);
        }
    }
}

/* Inversion by halving. With z = x^2 and f = f0(z) + x f1(z), 1/f = (f0 - x f1) / (f0^2 - z f1^2).
 * A tower holds a residue and its successive norms: the one of `size` coefficients starts at index
 * `size`. All are reduced, and carry a factor R on the way down but none on the way up. */
typedef lane tower[2 * D];

/* Of f0 (part 0) or f1 (part 1): its square, or its product by the level below. */
static ALWAYS_INLINE void part_product(lane p[7], const tower f, int half, int part, bool square,
                                       lane gamma) {
    lane x[4];
    UNROLL
    for (int i = 0; i < half; i++) {
        x[i] = f[2 * half + 2 * i + part];
    }
    const lane *y = square ? x : f + half;
    if (half == 1) {
        product_1(p, x, y);
    } else if (half == 2) {
        product_2(p, x, y);
    } else {
        product_4(p, x, y);
    }
    wrap(p, gamma, half);
}

/* Writes the norm of `half` coefficients. */
static ALWAYS_INLINE void descend(tower f, int half, lane gamma) {
    lane even[7];
    lane odd[7];
    part_product(even, f, half, 0, true, gamma);
    part_product(odd, f, half, 1, true, gamma);
    f[half] = reduce(subtract(even[0], multiply(odd[half - 1], gamma)));
    UNROLL
    for (int i = 1; i < half; i++) {
        f[half + i] = reduce(subtract(even[i], odd[i - 1]));
    }
}

/* That norm has been replaced by its inverse; does the same for the level above. */
static ALWAYS_INLINE void ascend(tower f, int half, lane gamma) {
    lane even[7];
    lane odd[7];
    part_product(even, f, half, 0, false, gamma);
    part_product(odd, f, half, 1, false, gamma);
    UNROLL
    for (int i = 0; i < half; i++) {
        f[2 * half + 2 * i] = reduce(even[i]);
        f[2 * half + 2 * i + 1] = reduce(subtract(constant(0), odd[i]));
    }
}

/* x^(q - 2), from x R. Starting from 1 and not from R drops the factor. */
static ALWAYS_INLINE lane invert_lane(lane x) {
    lane power = constant(1);
    UNROLL
    for (int bit = 0; bit < Q_BITS; bit++) {
        if ((Q - 2) >> bit & 1) {
            power = multiply(power, x);
        }
        x = multiply(x, x);
    }
    return power;
}

/* Inverts the leaves of a binary tree, from index COLUMNS on, by inverting only their product. */
static ALWAYS_INLINE bool invert_leaves(lane tree[2 * COLUMNS]) {
    for (int i = COLUMNS - 1; i >= 1; i--) {
        tree[i] = multiply(tree[2 * i], tree[2 * i + 1]);
    }
    /* A product lies strictly between -q and q, so 0 has one form. */
    const bool invertible = !has_zero(tree[1]);
    tree[1] = invert_lane(tree[1]);
    for (int i = 1; i < COLUMNS; i++) {
        const lane left = tree[2 * i];
        tree[2 * i] = multiply(tree[i], tree[2 * i + 1]);
        tree[2 * i + 1] = multiply(tree[i], left);
    }
    return invertible;
}

bool poly_invert(poly *a) {
    /* Like `a`, in rows of slots; row i is index i of the towers. */
    struct {
        _Alignas(32) int16_t norms[D][SLOTS];
        lane tree[2 * COLUMNS];
    } secret;

    for (int t = 0; t < SLOTS; t += WIDTH) {
        const lane gamma = load(GAMMAS + t);
        tower f;
        UNROLL
        for (int s = 0; s < D; s++) {
            f[D + s] = multiply(load(a->c + s * SLOTS + t), constant(R_SQUARED));
            store(a->c + s * SLOTS + t, f[D + s]);
        }
        if (D == 8) {
            descend(f, D / 2, gamma);
        }
        descend(f, 2, gamma);
        descend(f, 1, gamma);
        UNROLL
        for (int i = 2; i < D; i++) {
            store(secret.norms[i] + t, f[i]);
        }
        secret.tree[COLUMNS + t / WIDTH] = f[1];
    }

    const bool invertible = invert_leaves(secret.tree);

    for (int t = 0; t < SLOTS; t += WIDTH) {
        const lane gamma = load(GAMMAS + t);
        tower f;
        f[1] = secret.tree[COLUMNS + t / WIDTH];
        UNROLL
        for (int i = 2; i < 2 * D; i++) {
            f[i] = load(i < D ? secret.norms[i] + t : a->c + (i - D) * SLOTS + t);
        }
        ascend(f, 1, gamma);
        ascend(f, 2, gamma);
        if (D == 8) {
            ascend(f, D / 2, gamma);
        }
        UNROLL
        for (int s = 0; s < D; s++) {
            store(a->c + s * SLOTS + t, f[D + s]);
        }
    }
    ct_wipe(&secret, sizeof secret);
    return invertible;
}

/* x^256 moves each sub-polynomial up by B places, and negates what wraps around. */
void poly_times_v(poly *restrict r, const poly *restrict a) {
    for (int start = 0; start < N; start += SLOTS) {
        for (int i = start; i < start + B; i += WIDTH) {
            store(r->c + i, add(load(a->c + i), load(a->c + i + SLOTS - B)));
        }
        for (int i = start + B; i < start + SLOTS; i += WIDTH) {
            store(r->c + i, subtract(load(a->c + i), load(a->c + i - B)));
        }
    }
}

void poly_add(poly *restrict a, const poly *restrict b) {
    for (int i = 0; i < N; i += WIDTH) {
        store(a->c + i, add(load(a->c + i), load(b->c + i)));
    }
}

void poly_reduce(poly *a) {
    for (int i = 0; i < N; i += WIDTH) {
        store(a->c + i, reduce(load(a->c + i)));
    }
}

#endif
