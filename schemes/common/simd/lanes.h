/* The vector vocabulary. Code that treats all coefficients alike is written once, over two types:
 *
 *   lanes   LANES signed 16-bit values. Sums wrap, and a mask is 0 or -1 in each lane.
 *   slice   SLICE_WORDS 64-bit words, for bitsliced code. C's operators apply to it.
 *
 * Each back end has a header in this folder with the same functions and the same results, and
 * simd/ref.h says what they do. Shared code includes this file, and may test LANES but never an
 * instruction set.
 *
 * A file that is written for one back end includes that back end's header first. It then keeps its
 * width when a wider back end falls back on it. */
#ifndef KEMBENCH_SIMD_LANES_H
#define KEMBENCH_SIMD_LANES_H

#ifndef KEMBENCH_SIMD_CHOSEN
#ifdef KEMBENCH_AVX512
#include "common/simd/avx512.h"
#elif defined FEATURE_AVX2
#include "common/simd/avx2.h"
#elif defined FEATURE_NEON
#include "common/simd/neon.h"
#else
#include "common/simd/ref.h"
#endif
#endif

/* For a condition that is known at compile time; `?:` would widen a single lane to int. */
static ALWAYS_INLINE lanes lanes_choose(bool condition, lanes a, lanes b) {
    if (condition) {
        return a;
    }
    return b;
}

#endif
