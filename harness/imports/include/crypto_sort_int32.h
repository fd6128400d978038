/* SUPERCOP's subroutine, for a folder without a tree. */
#ifndef KEMBENCH_CRYPTO_SORT_INT32_H
#define KEMBENCH_CRYPTO_SORT_INT32_H

#include "crypto_int32.h"
#include "kembench_sort.h"

KEMBENCH_SORT(crypto_sort_int32, crypto_int32)

#endif
