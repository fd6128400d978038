/* Coefficients modulo 2^16 need no reduction, so this family computes with C's operators. A `vec`
 * is the WIDTH values of a `lanes` (common/simd/lanes.h) as unsigned numbers, to which the
 * operators apply. Each function does what its namesake on `lanes` does. */
#ifndef NTRU_VECTOR_H
#define NTRU_VECTOR_H

#include "common/simd/lanes.h"

enum { WIDTH = LANES };

#if LANES == 1
/* Wider than a coefficient, which C would promote to a signed int. Only the low 16 bits count, so
 * shift right only what was loaded or masked. */
typedef uint32_t vec;
#define AS_VEC(x) ((uint16_t)(x))
/* Moves between lanes leave a single one as it is; narrowing it on the way would cost time. */
#define ACROSS_LANES(move, x) (x)
#else
typedef uint16_t vec __attribute__((vector_size(sizeof(lanes))));
#define AS_VEC(x) ((vec)(x))
#define ACROSS_LANES(move, x) ((vec)move((lanes)(x)))
#endif

static ALWAYS_INLINE vec vec_splat(int x) {
    return AS_VEC(splat(x));
}

/* Loads and stores need no alignment. */

static ALWAYS_INLINE vec vec_load(const uint16_t *from) {
    return AS_VEC(lanes_load_unaligned((const int16_t *)from));
}

static ALWAYS_INLINE vec vec_load_bytes(const uint8_t *from) {
    return AS_VEC(lanes_load_bytes(from));
}

static ALWAYS_INLINE void vec_store(uint16_t *to, vec x) {
    lanes_store_unaligned((int16_t *)to, (lanes)x);
}

static ALWAYS_INLINE void vec_store_zipped(uint16_t *to, vec even, vec odd) {
    lanes_store_zipped((int16_t *)to, (lanes)even, (lanes)odd);
}

/* first, first + 1, ... */
static ALWAYS_INLINE vec vec_count_from(int first) {
    return vec_splat(first) + AS_VEC(lanes_index());
}

static ALWAYS_INLINE vec vec_reverse(vec x) {
    return ACROSS_LANES(lanes_reverse, x);
}

static ALWAYS_INLINE vec vec_running_sum(vec x) {
    return ACROSS_LANES(lanes_running_sum, x);
}

static ALWAYS_INLINE vec vec_last(vec x) {
    return ACROSS_LANES(lanes_last, x);
}

static ALWAYS_INLINE uint16_t vec_sum(vec x) {
    return (uint16_t)lanes_sum((lanes)x);
}

/* The residue in {-1, 0, 1} of a signed x, for |x| < 2^14. */
static ALWAYS_INLINE vec vec_mod3(vec x) {
    return AS_VEC(lanes_mod_reduce((lanes)x, 3, BARRETT(3)));
}

#endif
