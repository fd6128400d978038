/* The two types over which the arithmetic is written once. C's operators apply to both.
 *
 * A `vec` is WIDTH coefficients modulo 2^16. A `slice` is SLICE_WORDS 64-bit words, seen as a
 * string of bits: position p is bit p / SLICE_WORDS of word p % SLICE_WORDS.
 * ref/vector.h says what each function does. */
#ifndef NTRU_VECTOR_H
#define NTRU_VECTOR_H

#ifdef FEATURE_AVX2
#include "avx2/vector.h"
#else
#include "ref/vector.h"
#endif

#endif
