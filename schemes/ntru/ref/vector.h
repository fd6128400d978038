/* Vectors of one element. */
#ifndef NTRU_REF_VECTOR_H
#define NTRU_REF_VECTOR_H

#include <stdint.h>

#include "common/modular.h"

enum { WIDTH = 1, SLICE_WORDS = 1 };

/* Wider than a coefficient, which C would promote to a signed int. Only the low 16 bits count, so
 * shift right only what was loaded or masked. */
typedef uint32_t vec;
typedef uint64_t slice;

static ALWAYS_INLINE vec vec_splat(int x) {
    return (uint16_t)x;
}

/* Loads and stores need no alignment. */
static ALWAYS_INLINE vec vec_load(const uint16_t *from) {
    return *from;
}

static ALWAYS_INLINE vec vec_load_bytes(const uint8_t *from) {
    return *from;
}

static ALWAYS_INLINE void vec_store(uint16_t *to, vec x) {
    *to = (uint16_t)x;
}

/* Stores 2 WIDTH coefficients, taken from the two in turn. */
static ALWAYS_INLINE void vec_store_zipped(uint16_t *to, vec even, vec odd) {
    to[0] = (uint16_t)even;
    to[1] = (uint16_t)odd;
}

/* first, first + 1, ... */
static ALWAYS_INLINE vec vec_count_from(int first) {
    return vec_splat(first);
}

static ALWAYS_INLINE vec vec_reverse(vec x) {
    return x;
}

/* Each element plus all those before it. */
static ALWAYS_INLINE vec vec_running_sum(vec x) {
    return x;
}

/* The last element, in every place. */
static ALWAYS_INLINE vec vec_last(vec x) {
    return x;
}

static ALWAYS_INLINE uint16_t vec_sum(vec x) {
    return (uint16_t)x;
}

/* The residue in {-1, 0, 1} of a signed x, for |x| < 2^14. */
static ALWAYS_INLINE vec vec_mod3(vec x) {
    return (uint16_t)mod_reduce((int16_t)x, 3, BARRETT(3));
}

/* Every bit moves one position down, or up. A zero enters. */
static ALWAYS_INLINE slice slice_down(slice x) {
    return x >> 1;
}

static ALWAYS_INLINE slice slice_up(slice x) {
    return x << 1;
}

/* All ones in each word that is negative. The barrier keeps the mask from becoming a branch. */
static ALWAYS_INLINE slice slice_negative(slice x) {
    x = 0 - (x >> 63);
    __asm__("" : "+r"(x));
    return x;
}

/* The bit at position 0, in every position. */
static ALWAYS_INLINE slice slice_first(slice x) {
    return slice_negative(x << 63);
}

#endif
