/* Sums of rotated polynomials. bailey.c, lee.c and pattern.c do all their arithmetic here, so they
 * differ only in which polynomials they store and which rotations they add.
 *
 * A table is an array of coefficients: first a, then any pattern polynomials. Each runs on
 * cyclically for a block or more, so that a block of any rotation is contiguous. */
#ifndef NTRUSVES_ROTATIONS_H
#define NTRUSVES_ROTATIONS_H

#include "sparse.h"

/* Eight coefficients: one register on most CPUs. The type makes that so at any optimisation level.
 */
typedef uint16_t lanes __attribute__((vector_size(16)));
typedef int16_t signed_lanes __attribute__((vector_size(16)));

enum {
    LANES = 8,
    PATTERN_LENGTH = CEILING(N + BLOCK, LANES) * LANES,
    A_LENGTH = CEILING(N + PATTERN_LENGTH, LANES) * LANES, /* a goes round twice */
    MAX_TERMS = CEILING(D + 1, LANES) * LANES,
};

/* Where pattern polynomial number `slot` starts, counting from 1. */
#define PATTERN_AT(slot) (A_LENGTH + ((slot) - 1) * PATTERN_LENGTH)
#define TABLE_LENGTH(patterns) PATTERN_AT((patterns) + 1)

/* Term i is X^degrees[i] times the polynomial at table + origins[i]. */
typedef struct {
    uint16_t origins[MAX_TERMS];
    uint16_t degrees[MAX_TERMS];
} terms;

static ALWAYS_INLINE lanes load_lanes(const void *from) {
    lanes x;
    memcpy(&x, from, sizeof x);
    return x;
}

static ALWAYS_INLINE void store_a(uint16_t *table, const poly *a) {
    for (size_t i = 0; i < A_LENGTH; i += N) {
        memcpy(table + i, a->c, (A_LENGTH - i < N ? A_LENGTH - i : N) * sizeof *table);
    }
}

/* Stores a + X^(-length) a, the pattern whose location is the higher degree of its pair. */
static ALWAYS_INLINE void store_pattern(uint16_t *table, size_t slot, size_t length) {
    UNROLL
    for (size_t i = 0; i < PATTERN_LENGTH; i += LANES) {
        const lanes sum = load_lanes(table + i) + load_lanes(table + i + length);
        memcpy(table + PATTERN_AT(slot) + i, &sum, sizeof sum);
    }
}

/* Adds to `width` registers of c the blocks at table + starts[i]. */
static ALWAYS_INLINE void add_blocks(int16_t *c, size_t width, const uint16_t *table,
                                     const uint16_t *starts, size_t count) {
    lanes sums[BLOCK / LANES];
    UNROLL
    for (size_t j = 0; j < width; j++) {
        sums[j] = load_lanes(c + LANES * j);
    }
    for (size_t i = 0; i < count; i++) {
        UNROLL
        for (size_t j = 0; j < width; j++) {
            sums[j] += load_lanes(table + starts[i] + LANES * j);
        }
    }
    UNROLL
    for (size_t j = 0; j < width; j++) {
        memcpy(c + LANES * j, &sums[j], sizeof sums[j]);
    }
}

/* Adds `count` terms to c, modulo q. `patterns` says whether any may be a pattern polynomial. */
static ALWAYS_INLINE void add_terms(poly *c, const uint16_t *table, const terms *t, size_t count,
                                    bool patterns) {
    /* Where the whole sum could pass 16 bits, it is reduced on the way. */
    const size_t room = UINT16_MAX / (Q - 1) - 1;
    const size_t run = D <= room ? D : patterns ? room / 2 : room;
    /* Coefficient k of a term is at k - degree + N, or at k - degree once that is not negative. */
    uint16_t starts[MAX_TERMS];
    for (size_t first = 0; first < count; first += run) {
        const size_t now = count - first < run ? count - first : run;
        for (uint16_t k = 0; k < N; k += BLOCK) {
            if (patterns || k == 0) {
                for (size_t i = 0; i < count; i += LANES) {
                    const lanes degrees = load_lanes(t->degrees + i);
                    const lanes wrapped = N & (lanes)((signed_lanes)degrees > (int16_t)k);
                    const lanes at = load_lanes(t->origins + i) + k - degrees + wrapped;
                    memcpy(starts + i, &at, sizeof at);
                }
            }
            /* a alone is long enough for the starts of the first block to serve for all. */
            const uint16_t *const from = patterns ? table : table + k;
            if (k + BLOCK <= N) {
                add_blocks(c->c + k, BLOCK / LANES, from, starts + first, now);
            } else {
                add_blocks(c->c + k, CEILING(N % BLOCK, LANES), from, starts + first, now);
            }
        }
        for (size_t i = 0; i < CEILING(N, LANES) * LANES; i++) {
            c->c[i] = residue((uint16_t)c->c[i]);
        }
    }
    ct_wipe(starts, sizeof starts);
}

#endif
