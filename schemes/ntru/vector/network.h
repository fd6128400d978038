/* A sorting network on vectors of signed 32-bit words. The includer names their type `keys`, and
 * then defines the four functions that are declared below.
 *
 * The network is the bitonic one in which every comparator puts the lesser word first. Its input is
 * padded to a power of 2 with the greatest word, which never moves, so comparators that reach past
 * the last block are left out. A block is eight vectors, and is worked on in registers. */
#ifndef NTRU_VECTOR_NETWORK_H
#define NTRU_VECTOR_NETWORK_H

#include <stdbool.h>
#include <stdint.h>

#include "common/compiler.h"
#include "params.h"

enum {
    COUNT = N - 1,
    KEY_LANES = sizeof(keys) / sizeof(int32_t),
    BLOCK = 8,
    VECTORS = BLOCK * CEILING(COUNT, KEY_LANES *BLOCK),
};

_Static_assert(KEY_LANES == 4 || KEY_LANES == 8 || KEY_LANES == 16,
               "a column of a block must fill two vectors, one, or half of one");

/* A comparator in each lane. */
static ALWAYS_INLINE void order(keys *low, keys *high);
static ALWAYS_INLINE keys reversed(keys x);
/* Sorts each vector, given that it is bitonic. */
static ALWAYS_INLINE void order_lanes(keys x[BLOCK]);
/* Lists the columns one after another. Of two that share a vector, it reverses the second. */
static ALWAYS_INLINE void transpose(keys x[BLOCK]);

/* The first stage of a merge. It leaves each upper vector reversed, which does no harm: the stages
 * between vectors treat all lanes alike, and a bitonic vector reversed is still bitonic. */
static ALWAYS_INLINE void order_mirrored(keys *low, keys *high) {
    *high = reversed(*high);
    order(low, high);
}

/* The stages at distances of `distance` vectors and less. */
static ALWAYS_INLINE void order_columns(keys x[BLOCK], int distance) {
    UNROLL
    for (int shift = 0; shift < 3; shift++) {
        const int d = distance >> shift;
        UNROLL
        for (int i = 0; i < BLOCK; i++) {
            if (d > 0 && (i & d) == 0) {
                order(&x[i], &x[i + d]);
            }
        }
    }
}

/* Merges runs of `run` vectors in pairs; or, without `in_lanes`, the same within each column. */
static ALWAYS_INLINE void merge_in_block(keys x[BLOCK], int run, bool in_lanes) {
    UNROLL
    for (int i = 0; i < BLOCK; i++) {
        if ((i & run) == 0) {
            (in_lanes ? order_mirrored : order)(&x[i], &x[i ^ (2 * run - 1)]);
        }
    }
    order_columns(x, run / 2);
    if (in_lanes) {
        order_lanes(x);
    }
}

static void sort_block(keys x[BLOCK]) {
    merge_in_block(x, 1, false);
    merge_in_block(x, 2, false);
    merge_in_block(x, 4, false);
    transpose(x);
    if (KEY_LANES > BLOCK) {
        order_lanes(x);
    }
    if (KEY_LANES >= BLOCK) {
        merge_in_block(x, 1, true);
    }
    merge_in_block(x, 2, true);
    merge_in_block(x, 4, true);
}

static void sort(keys x[VECTORS]) {
    for (int i = 0; i < VECTORS; i += BLOCK) {
        sort_block(x + i);
    }
    for (int run = BLOCK; run < VECTORS; run *= 2) {
        for (int middle = run; middle < VECTORS; middle += 2 * run) {
            for (int i = 0; i < run && middle + i < VECTORS; i++) {
                order_mirrored(&x[middle - 1 - i], &x[middle + i]);
            }
        }
        for (int d = run / 2; d >= BLOCK; d /= 2) {
            for (int block = 0; block + d < VECTORS; block += BLOCK) {
                if ((block & d) == 0) {
                    UNROLL
                    for (int i = 0; i < BLOCK; i++) {
                        order(&x[block + i], &x[block + d + i]);
                    }
                }
            }
        }
        for (int i = 0; i < VECTORS; i += BLOCK) {
            order_columns(x + i, BLOCK / 2);
            order_lanes(x + i);
        }
    }
}

#endif
