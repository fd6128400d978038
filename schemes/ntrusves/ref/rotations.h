/* Sums of rotated polynomials. bailey.c, lee.c and pattern.c do all their arithmetic here, so they
 * differ only in which polynomials they store and which rotations they add.
 *
 * A table is an array of coefficients: first a, then any pattern polynomials. Each runs on
 * cyclically for a block or more, so that a block of any rotation is contiguous. */
#ifndef NTRUSVES_ROTATIONS_H
#define NTRUSVES_ROTATIONS_H

#include "common/blocks.h"
#include "sparse.h"

/* Eight coefficients are one register on most CPUs, and this type keeps them so at any
 * optimisation level. */
typedef uint16_t octet __attribute__((vector_size(16)));
typedef int16_t signed_octet __attribute__((vector_size(16)));

enum {
    OCTET = 8,
    ROUNDED_N = CEILING(N, OCTET) * OCTET,
    PATTERN_LENGTH = ROUNDED_N + BLOCK,
    A_LENGTH = ROUNDED_N + PATTERN_LENGTH, /* a goes round twice */
    MAX_TERMS = CEILING(D + 1, OCTET) * OCTET,
};

/* Where pattern polynomial number `slot` starts, counting from 1. */
#define PATTERN_AT(slot) (A_LENGTH - PATTERN_LENGTH + (slot) * PATTERN_LENGTH)
#define TABLE_LENGTH(patterns) PATTERN_AT((patterns) + 1)

/* Term i is X^degrees[i] times the polynomial at table + origins[i]. */
typedef struct {
    _Alignas(octet) uint16_t origins[MAX_TERMS];
    uint16_t degrees[MAX_TERMS];
    uint16_t starts[MAX_TERMS]; /* in the table, of the block that is being summed */
} terms;

static ALWAYS_INLINE octet load_octet(const void *from) {
    octet x;
    memcpy(&x, from, sizeof x);
    return x;
}

static ALWAYS_INLINE void store_octet(void *to, octet x) {
    memcpy(to, &x, sizeof x);
}

static ALWAYS_INLINE void store_a(uint16_t *table, const poly *a) {
    memcpy(table, a->c, unbounded(N * sizeof *table));
    memcpy(table + N, a->c, unbounded(N * sizeof *table));
    memcpy(table + 2 * N, a->c, unbounded((A_LENGTH - 2 * N) * sizeof *table));
}

/* Stores a + X^(-length) a, the pattern whose location is the higher degree of its pair. */
static NEVER_INLINE __attribute__((unused)) void
store_pattern(uint16_t *restrict to, const uint16_t *restrict a, const uint16_t *restrict shifted) {
    _Pragma("GCC unroll 128") for (size_t i = 0; i < ROUNDED_N; i += OCTET) {
        const octet sum = *(const octet *)(a + i) + load_octet(shifted + i);
        store_octet(to + i, sum);
    }
    UNROLL
    for (size_t i = ROUNDED_N; i < PATTERN_LENGTH; i += OCTET) {
        store_octet(to + i, *(const octet *)(a + i) + load_octet(shifted + i));
    }
}

/* Adds to `width` registers of c the blocks at table + starts[i], for count > 0 of them. */
static ALWAYS_INLINE void add_blocks(int16_t *c, size_t width, const uint16_t *table,
                                     const uint16_t *starts, size_t count) {
    octet sums[BLOCK / OCTET];
    UNROLL
    for (size_t j = 0; j < width; j++) {
        sums[j] = load_octet(c + OCTET * j);
    }
    const uint16_t *const end = starts + count;
    do {
        const uint16_t *const block = table + *starts;
        UNROLL
        for (size_t j = 0; j < width; j++) {
            sums[j] += load_octet(block + OCTET * j);
        }
    } while (++starts < end);
    UNROLL
    for (size_t j = 0; j < width; j++) {
        store_octet(c + OCTET * j, sums[j]);
    }
}

/* Coefficient k of a term is at k - degree + N, or at k - degree once that is not negative. */
static ALWAYS_INLINE void find_starts(terms *t, size_t count, int16_t k) {
    for (size_t i = 0; i < count; i += OCTET) {
        const signed_octet at = k - (signed_octet)load_octet(t->degrees + i);
        store_octet(t->starts + i, load_octet(t->origins + i) + (octet)(at + (N & (at >> 15))));
    }
}

/* Adds `count` terms to c, modulo q. `patterns` says whether any may be a pattern polynomial. */
static ALWAYS_INLINE void add_terms(poly *c, const uint16_t *table, terms *t, size_t count,
                                    bool patterns) {
    /* Where the whole sum could pass 16 bits, it is reduced on the way. */
    const size_t room = UINT16_MAX / (Q - 1) - 1;
    const size_t run = D <= room ? D : patterns ? room / 2 : room;
    for (size_t first = 0; first < count; first += run) {
        const size_t now = count - first < run ? count - first : run;
        for (size_t k = 0; k < N; k += BLOCK) {
            /* a alone is long enough for the starts of the first block to serve for all. */
            if (patterns || k == 0) {
                find_starts(t, first + now, (int16_t)k);
            }
            const uint16_t *const from = patterns ? table : table + k;
            if (k + BLOCK <= N) {
                add_blocks(c->c + k, BLOCK / OCTET, from, t->starts + first, now);
            } else {
                add_blocks(c->c + k, CEILING(N % BLOCK, OCTET), from, t->starts + first, now);
            }
        }
        for (size_t i = 0; i < ROUNDED_N; i++) {
            c->c[i] = residue((uint16_t)c->c[i]);
        }
    }
}

#endif
