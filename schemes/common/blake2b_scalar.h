/* BLAKE2b's rounds on one message. */
#ifndef KEMBENCH_BLAKE2B_SCALAR_H
#define KEMBENCH_BLAKE2B_SCALAR_H

#include <stdint.h>

typedef uint64_t lane;
#define ROTATE_RIGHT(x, n) (((x) >> (n)) | ((x) << (64 - (n))))
#define SPLAT(word) ((lane)(word))

#include "common/blake2b_rounds.h"

#endif
