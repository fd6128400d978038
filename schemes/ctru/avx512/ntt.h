/* ntt_forward and ntt_inverse of 256 alpha coefficients, on 32 lanes.
 *
 * Levels 1 to 3 pair whole vectors, and leave the eighths of transpose.h. Levels 4 and 5 each
 * follow one step of the way to the lane form, where they pair whole vectors too. So a vector is
 * shuffled five times, no more than for the transposition alone. Levels 6 to 8 run in the lane
 * form.
 *
 * Up to n = 768 the polynomial stays in registers. A larger one is in memory between the passes. */
#ifndef CTRU_AVX512_NTT_H
#define CTRU_AVX512_NTT_H

#include "avx512/transpose.h"
#include "butterflies.h" /* kernel code */

enum { ALPHA_IN_REGISTERS = 3, MAX_IN_REGISTERS = 8 * ALPHA_IN_REGISTERS };

typedef void butterfly(lanes *a, lanes *b, twiddle w, int level);

/* Makes the compiler finish x here. In an order of its own, it runs out of registers. */
static ALWAYS_INLINE void settle(lanes *x, int count) {
    UNROLL
    for (int i = 0; i < count; i++) {
        __asm__ volatile("" : "+v"(x[i]));
    }
}

/* Likewise keeps a large polynomial in the caller's memory. */
static ALWAYS_INLINE void end_pass(int alpha) {
    if (alpha > ALPHA_IN_REGISTERS) {
        __asm__ volatile("" : : : "memory");
    }
}

/* Has twiddles loaded, which the compiler would otherwise build on the port that shuffles. */
static ALWAYS_INLINE const twiddle_table *hidden(const twiddle_table *table) {
    __asm__("" : "+r"(table));
    return table;
}

/* A level on `count` vectors. They are cut into one block for each of the level's rows of twiddles,
 * but in levels 4 and 5 for only the two rows from `first` on. */
static ALWAYS_INLINE void run_level(butterfly apply, const twiddle_table *table, int level,
                                    int first, lanes *v, int count) {
    const int log_blocks_of_level[8] = {[2] = 1, [3] = 2, [4] = 1, [5] = 1, [6] = 0, [7] = 1};
    const int log_blocks = log_blocks_of_level[level];
    const int gap = count >> (log_blocks + 1);
    UNROLL
    for (int block = 0; block < 1 << log_blocks; block++) {
        const twiddle w = level <= LANE_LEVEL ? outer_twiddle(hidden(table), level, first + block)
                                              : inner_twiddle(hidden(table), level, 0, block);
        lanes *const x = v + 2 * gap * block;
        UNROLL
        for (int i = 0; i < gap; i++) {
            apply(&x[i], &x[i + gap], w, level);
            settle(&x[i], 1);
            settle(&x[i + gap], 1);
        }
    }
}

static ALWAYS_INLINE void forward_level(int level, int first, lanes *v, int count) {
    run_level(forward_butterfly, &FORWARD_TWIDDLES, level, first, v, count);
}

static ALWAYS_INLINE void inverse_level(int level, int first, lanes *v, int count) {
    run_level(inverse_butterfly, &INVERSE_TWIDDLES, level, first, v, count);
}

static ALWAYS_INLINE void run_level_1(void split(lanes *, lanes *), lanes *v, int count) {
    const int gap = count >> 1;
    UNROLL
    for (int i = 0; i < gap; i++) {
        split(&v[i], &v[i + gap]);
        settle(&v[i], 1);
        settle(&v[i + gap], 1);
    }
}

/* Levels 1 to 3 take so many vectors of each eighth at a time, and levels 6 and 7 twice as many of
 * each quarter. */
static ALWAYS_INLINE int pass_width(int alpha) {
    return alpha <= ALPHA_IN_REGISTERS ? alpha : 2;
}

/* The middle passes work in place. For that, vector j of eighth 2 i + parity is kept at
 * 8 j + 4 parity + i, which is where transpose8 wants octet j of its block i. */
#define MIDDLE ((spacing){1, 8})

static ALWAYS_INLINE int middle_place(int eighth, int j) {
    return 8 * j + 4 * (eighth & 1) + (eighth >> 1);
}

static ALWAYS_INLINE void transpose_octets(lanes *x, int alpha) {
    end_pass(alpha);
    UNROLL
    for (int j = 0; j < alpha; j++) {
        lanes v[8];
        copy_vectors(v, 1, x + 8 * j, 1, 8);
        transpose8(v);
        settle(v, 8);
        copy_vectors(x + 8 * j, 1, v, 1, 8);
    }
    end_pass(alpha);
}

static ALWAYS_INLINE void ntt_forward(lanes *out, const lanes *in, int alpha) {
    const int width = pass_width(alpha);
    const spacing quarters = {2 * alpha, 1};
    lanes registers[MAX_IN_REGISTERS];
    lanes *const x = alpha <= ALPHA_IN_REGISTERS ? registers : out;
    lanes v[MAX_IN_REGISTERS];
    UNROLL
    for (int j = 0; j < alpha; j += width) {
        UNROLL
        for (int eighth = 0; eighth < 8; eighth++) {
            copy_vectors(v + width * eighth, 1, in + alpha * eighth + j, 1, width);
        }
        run_level_1(forward_split, v, 8 * width);
        forward_level(2, 0, v, 8 * width);
        forward_level(3, 0, v, 8 * width);
        UNROLL
        for (int eighth = 0; eighth < 8; eighth++) {
            copy_vectors(x + middle_place(eighth, j), 8, v + width * eighth, 1, width);
        }
    }
    end_pass(alpha);
    UNROLL
    for (int parity = 0; parity < 2; parity++) {
        load_runs(v, x + 4 * parity, MIDDLE, alpha);
        vectors_to_halves(v, alpha);
        forward_level(4, 2 * parity, v, 4 * alpha);
        halves_to_octets(v, alpha);
        forward_level(5, 2 * parity, v, 4 * alpha);
        store_runs(x + 4 * parity, MIDDLE, v, alpha);
    }
    transpose_octets(x, alpha);
    UNROLL
    for (int j = 0; j < 2 * alpha; j += 2 * width) {
        load_runs(v, x + j, quarters, 2 * width);
        forward_level(6, 0, v, 8 * width);
        forward_level(7, 0, v, 8 * width);
        store_runs(x + j, quarters, v, 2 * width);
    }
    end_pass(alpha);
    UNROLL
    for (int block = 0; block < LANE_BLOCKS; block++) {
#if LAST_RADIX > 1
        forward_last(x + 2 * alpha * block, 0, block);
#endif
        copy_vectors(out + 2 * alpha * block, 1, x + 2 * alpha * block, 1, 2 * alpha);
    }
}

/* Overwrites `in`. */
static ALWAYS_INLINE void ntt_inverse(lanes *out, lanes *in, int alpha) {
    const int width = pass_width(alpha);
    const spacing quarters = {2 * alpha, 1};
    lanes registers[MAX_IN_REGISTERS];
    lanes *const x = alpha <= ALPHA_IN_REGISTERS ? registers : in;
    lanes v[MAX_IN_REGISTERS];
    UNROLL
    for (int block = 0; block < LANE_BLOCKS; block++) {
        copy_vectors(v, 1, in + 2 * alpha * block, 1, 2 * alpha);
#if LAST_RADIX > 1
        inverse_last(v, 0, block);
        settle(v, 2 * alpha);
#endif
        copy_vectors(x + 2 * alpha * block, 1, v, 1, 2 * alpha);
    }
    end_pass(alpha);
    UNROLL
    for (int j = 0; j < 2 * alpha; j += 2 * width) {
        load_runs(v, x + j, quarters, 2 * width);
        inverse_level(7, 0, v, 8 * width);
        inverse_level(6, 0, v, 8 * width);
        store_runs(x + j, quarters, v, 2 * width);
    }
    transpose_octets(x, alpha);
    UNROLL
    for (int parity = 0; parity < 2; parity++) {
        load_runs(v, x + 4 * parity, MIDDLE, alpha);
        inverse_level(5, 2 * parity, v, 4 * alpha);
        octets_to_halves(v, alpha);
        inverse_level(4, 2 * parity, v, 4 * alpha);
        halves_to_vectors(v, alpha);
        store_runs(x + 4 * parity, MIDDLE, v, alpha);
    }
    end_pass(alpha);
    UNROLL
    for (int j = 0; j < alpha; j += width) {
        UNROLL
        for (int eighth = 0; eighth < 8; eighth++) {
            copy_vectors(v + width * eighth, 1, x + middle_place(eighth, j), 8, width);
        }
        inverse_level(3, 0, v, 8 * width);
        inverse_level(2, 0, v, 8 * width);
        run_level_1(inverse_split, v, 8 * width);
        UNROLL
        for (int eighth = 0; eighth < 8; eighth++) {
            copy_vectors(out + alpha * eighth + j, 1, v + width * eighth, 1, width);
        }
    }
}

#endif
