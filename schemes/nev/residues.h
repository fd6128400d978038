/* Arithmetic on the residues modulo x^d - gamma_i (sections 6.1 and 6.2), with one slot in each
 * lane. The includer defines two functions on `lanes`, which each back end tunes to its compiler's
 * habits: multiply, which divides by R, and reduce, as mod_reduce. It may define WIDE_SUMS, if
 * adding products in 32 bits is so cheap that the schoolbook product beats Karatsuba's. */
#ifndef NEV_RESIDUES_H
#define NEV_RESIDUES_H

#include "carriers.h"
#include "common/ct.h"
#include "common/repeat.h"
#include "common/simd/lanes.h"
#include "ntt.h"

enum {
    COLUMNS = SLOTS / LANES,

    R_SQUARED = MONTGOMERY(65536 % Q, Q),
};

/* Karatsuba on `size` coefficients multiplies sums of up to that many, of at most a and b each. An
 * output is a signed sum of up to 3^log2(size) such products, and of one product by gamma. */
#define RESIDUE_BOUND(size, a, b)                                                                  \
    (((size) == 8 ? 27 : 9) * (((size) * (a) * (size) * (b) >> 16) + Q / 2 + 1) + PRODUCT_BOUND(Q))

/* Whether a product and a norm fit with no reduction inside, as they do for the paper's q. If not,
 * Karatsuba reduces every sum, so that its factors stay within FIELD_BOUND and its results below q.
 */
enum {
    LAZY = D <= 8 && RESIDUE_BOUND(D, FIELD_BOUND, PRODUCT_BOUND(Q)) <= MULTIPLY_BOUND &&
           2 * RESIDUE_BOUND(4, Q, Q) <= INT16_MAX,
    MOST_D = 16,
};

_Static_assert(2 * Q <= MULTIPLY_BOUND, "a product of residues may overflow");

static ALWAYS_INLINE lanes reduce_unless_lazy(lanes x) {
    if (LAZY) {
        return x;
    }
    return reduce(x);
}

static const _Alignas(VECTOR_ALIGNMENT) int16_t GAMMAS[SLOTS] = {REPEAT_SLOTS(GAMMA, 0)};

/* product_N gives the 2N - 1 coefficients of a b / R, for operands of N coefficients. */

static ALWAYS_INLINE void product_1(lanes *p, const lanes *a, const lanes *b) {
    p[0] = multiply(a[0], b[0]);
}

static ALWAYS_INLINE void add_halves(lanes *sum, const lanes *a, int half) {
    UNROLL
    for (int i = 0; i < half; i++) {
        sum[i] = reduce_unless_lazy(lanes_add(a[i], a[half + i]));
    }
}

/* p holds the products of the low and of the high halves, and `middle` that of their sums. */
static ALWAYS_INLINE void karatsuba_join(lanes *p, lanes *middle, int half) {
    UNROLL
    for (int i = 0; i < 2 * half - 1; i++) {
        middle[i] = lanes_sub(middle[i], lanes_add(p[i], p[2 * half + i]));
    }
    p[2 * half - 1] = splat(0);
    UNROLL
    for (int i = 0; i < 2 * half - 1; i++) {
        p[half + i] = reduce_unless_lazy(lanes_add(p[half + i], middle[i]));
    }
}

/* A macro, because a recursive function cannot be inlined. */
#define KARATSUBA(size, half)                                                                      \
    static ALWAYS_INLINE void product_##size(lanes *p, const lanes *a, const lanes *b) {           \
        lanes a_sum[half];                                                                         \
        lanes b_sum[half];                                                                         \
        lanes middle[(size) - 1];                                                                  \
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
KARATSUBA(16, 8)

static ALWAYS_INLINE void product(lanes *p, const lanes *a, const lanes *b, int size) {
    if (size == 1) {
        product_1(p, a, b);
    } else if (size == 2) {
        product_2(p, a, b);
    } else if (size == 4) {
        product_4(p, a, b);
    } else if (size == 8) {
        product_8(p, a, b);
    } else {
        product_16(p, a, b);
    }
}

/* Reduces a product modulo x^size - gamma, in place. */
static ALWAYS_INLINE void wrap(lanes *p, lanes gamma, int size) {
    UNROLL
    for (int i = 0; i < size - 1; i++) {
        p[i] = lanes_add(p[i], multiply(p[size + i], gamma));
    }
}

/* The same product and reduction, with each coefficient as one sum in 32 bits. It gives every
 * `step`-th coefficient. */
static ALWAYS_INLINE void schoolbook(lanes *p, const lanes *a, const lanes *b, lanes gamma,
                                     int size, int step) {
    _Static_assert(D * (FIELD_BOUND * Q / 65536 + 1) + Q <= MULTIPLY_BOUND, "a sum may overflow");
    lanes extended[2 * D]; /* the coefficients of a for x^-size to x^(size - 1) */
    UNROLL
    for (int s = 0; s < size; s++) {
        extended[s] = multiply(a[s], gamma);
        extended[size + s] = a[s];
    }
    UNROLL
    for (int s = 0; s < size; s += step) {
        p[s / step] = lanes_mod_convolve(extended + size + s, b, size, Q, Q_INVERSE);
    }
}

void poly_multiply(poly *restrict a, const poly *restrict b) {
    for (int t = 0; t < SLOTS; t += LANES) {
        lanes x[MOST_D];
        lanes y[MOST_D];
        lanes p[2 * MOST_D - 1];
        UNROLL
        for (int s = 0; s < D; s++) {
            x[s] = lanes_load(a->c + s * SLOTS + t);
            y[s] = multiply(lanes_load(b->c + s * SLOTS + t), splat(R_SQUARED));
        }
#ifdef WIDE_SUMS
        schoolbook(p, x, y, lanes_load(GAMMAS + t), D, 1);
#else
        product(p, x, y, D);
        wrap(p, lanes_load(GAMMAS + t), D);
#endif
        UNROLL
        for (int s = 0; s < D; s++) {
            lanes_store(a->c + s * SLOTS + t, p[s]);
        }
    }
}

/* Inversion by halving. With z = x^2 and f = f0(z) + x f1(z), 1/f = (f0 - x f1) / (f0^2 - z f1^2).
 * A tower holds a residue and its successive norms: the one of `size` coefficients starts at index
 * `size`. All are reduced, and carry a factor R on the way down but none on the way up. */
typedef lanes tower[2 * D];

#ifdef WIDE_SUMS

/* A sum of products below q R / 2 comes out below q, so nothing needs reducing. */
_Static_assert(D *PRODUCT_BOUND(Q) * PRODUCT_BOUND(Q) < 32767 * Q && D / 2 * Q < 32767,
               "a norm may exceed q");

/* Coefficient i of f0 - x f1, at the level of `size` coefficients. */
static ALWAYS_INLINE lanes conjugate(const tower f, int size, int i) {
    return lanes_choose(i % 2 == 0, f[size + i], lanes_sub(splat(0), f[size + i]));
}

/* Writes the norm of `half` coefficients. */
static ALWAYS_INLINE void descend(tower f, int half, lanes gamma) {
    lanes other[D];
    UNROLL
    for (int i = 0; i < 2 * half; i++) {
        other[i] = conjugate(f, 2 * half, i);
    }
    schoolbook(f + half, f + 2 * half, other, gamma, 2 * half, 2);
}

/* That norm has been replaced by its inverse; does the same for the level above. */
static ALWAYS_INLINE void ascend(tower f, int half, lanes gamma) {
    UNROLL
    for (int part = 0; part < 2; part++) {
        lanes x[D / 2];
        lanes p[D / 2];
        UNROLL
        for (int i = 0; i < half; i++) {
            x[i] = conjugate(f, 2 * half, 2 * i + part);
        }
        if (half == 1) {
            p[0] = multiply(x[0], f[1]);
        } else {
            schoolbook(p, f + half, x, gamma, half, 1);
        }
        UNROLL
        for (int i = 0; i < half; i++) {
            f[2 * half + 2 * i + part] = p[i];
        }
    }
}

#else

/* Of f0 (part 0) or f1 (part 1): its square, or its product by the level below. */
static ALWAYS_INLINE void part_product(lanes *p, const tower f, int half, int part, bool square,
                                       lanes gamma) {
    lanes x[MOST_D / 2];
    UNROLL
    for (int i = 0; i < half; i++) {
        x[i] = f[2 * half + 2 * i + part];
    }
    product(p, x, square ? x : f + half, half);
    wrap(p, gamma, half);
}

/* Writes the norm of `half` coefficients. */
static ALWAYS_INLINE void descend(tower f, int half, lanes gamma) {
    lanes even[MOST_D - 1];
    lanes odd[MOST_D - 1];
    part_product(even, f, half, 0, true, gamma);
    part_product(odd, f, half, 1, true, gamma);
    f[half] = reduce(lanes_sub(even[0], multiply(odd[half - 1], gamma)));
    UNROLL
    for (int i = 1; i < half; i++) {
        f[half + i] = reduce(lanes_sub(even[i], odd[i - 1]));
    }
}

/* That norm has been replaced by its inverse; does the same for the level above. */
static ALWAYS_INLINE void ascend(tower f, int half, lanes gamma) {
    lanes even[MOST_D - 1];
    lanes odd[MOST_D - 1];
    part_product(even, f, half, 0, false, gamma);
    part_product(odd, f, half, 1, false, gamma);
    UNROLL
    for (int i = 0; i < half; i++) {
        f[2 * half + 2 * i] = reduce(even[i]);
        f[2 * half + 2 * i + 1] = reduce(lanes_sub(splat(0), odd[i]));
    }
}

#endif

/* x^(q - 2), from x R. Starting from 1 and not from R drops the factor. */
static ALWAYS_INLINE lanes invert_lanes(lanes x) {
    lanes power = splat(1);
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
static ALWAYS_INLINE bool invert_leaves(lanes tree[2 * COLUMNS]) {
    for (int i = COLUMNS - 1; i >= 1; i--) {
        tree[i] = multiply(tree[2 * i], tree[2 * i + 1]);
    }
    /* A product lies strictly between -q and q, so 0 has one form. */
    const bool invertible = lanes_all_nonzero(tree[1]);
    tree[1] = invert_lanes(tree[1]);
    for (int i = 1; i < COLUMNS; i++) {
        const lanes left = tree[2 * i];
        tree[2 * i] = multiply(tree[i], tree[2 * i + 1]);
        tree[2 * i + 1] = multiply(tree[i], left);
    }
    return invertible;
}

bool poly_invert(poly *a) {
    /* Like `a`, in rows of slots; row i is index i of the towers. */
    struct {
        _Alignas(VECTOR_ALIGNMENT) int16_t norms[D][SLOTS];
        lanes tree[2 * COLUMNS];
    } secret;

    for (int t = 0; t < SLOTS; t += LANES) {
        const lanes gamma = lanes_load(GAMMAS + t);
        tower f;
        UNROLL
        for (int s = 0; s < D; s++) {
            f[D + s] = multiply(lanes_load(a->c + s * SLOTS + t), splat(R_SQUARED));
            lanes_store(a->c + s * SLOTS + t, f[D + s]);
        }
        if (D >= 8) {
            descend(f, D / 2, gamma);
        }
        if (D == 16) {
            descend(f, D / 4, gamma);
        }
        descend(f, 2, gamma);
        descend(f, 1, gamma);
        UNROLL
        for (int i = 2; i < D; i++) {
            lanes_store(secret.norms[i] + t, f[i]);
        }
        secret.tree[COLUMNS + t / LANES] = f[1];
    }

    const bool invertible = invert_leaves(secret.tree);

    for (int t = 0; t < SLOTS; t += LANES) {
        const lanes gamma = lanes_load(GAMMAS + t);
        tower f;
        f[1] = secret.tree[COLUMNS + t / LANES];
        UNROLL
        for (int i = 2; i < 2 * D; i++) {
            f[i] = lanes_load(i < D ? secret.norms[i] + t : a->c + (i - D) * SLOTS + t);
        }
        ascend(f, 1, gamma);
        ascend(f, 2, gamma);
        if (D == 16) {
            ascend(f, D / 4, gamma);
        }
        if (D >= 8) {
            ascend(f, D / 2, gamma);
        }
        UNROLL
        for (int s = 0; s < D; s++) {
            lanes_store(a->c + s * SLOTS + t, f[D + s]);
        }
    }
    ct_wipe(&secret, sizeof secret);
    return invertible;
}

/* x^256 moves each sub-polynomial up by B places, and negates what wraps around. */
void poly_times_v(poly *restrict r, const poly *restrict a) {
    for (int start = 0; start < N; start += LANES / RUN * SLOTS) {
        for (int i = start; i < start + B; i += RUN) {
            store_carriers(r->c + i,
                           lanes_add(load_carriers(a->c + i), load_carriers(a->c + i + SLOTS - B)));
        }
        for (int i = start + B; i < start + SLOTS; i += RUN) {
            store_carriers(r->c + i,
                           lanes_sub(load_carriers(a->c + i), load_carriers(a->c + i - B)));
        }
    }
}

void poly_add(poly *restrict a, const poly *restrict b) {
    for (int i = 0; i < N; i += LANES) {
        lanes_store(a->c + i, lanes_add(lanes_load(a->c + i), lanes_load(b->c + i)));
    }
}

void poly_reduce(poly *a) {
    for (int i = 0; i < N; i += LANES) {
        lanes_store(a->c + i, reduce(lanes_load(a->c + i)));
    }
}

#endif
