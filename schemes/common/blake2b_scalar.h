/* BLAKE2b's rounds on one message. */
#ifndef KEMBENCH_BLAKE2B_SCALAR_H
#define KEMBENCH_BLAKE2B_SCALAR_H

#include <stdint.h>

typedef uint64_t lane;
#define ROTATE_RIGHT(x, n) (((x) >> (n)) | ((x) << (64 - (n))))
#define SPLAT(word) ((lane)(word))

/* With AVX-512, clang would vectorise the rounds, starting from their results, and gather the
 * message's words. That is slower. */
#if defined __AVX512F__ && defined __clang__
#define HIDE_RESULT(x) __asm__("" : "+r"(x))
#endif

#include "common/blake2b_rounds.h"

#endif
