/* SUPERCOP's subroutine, for a folder without a tree. */
#ifndef KEMBENCH_CRYPTO_SORT_UINT32_H
#define KEMBENCH_CRYPTO_SORT_UINT32_H

#include "crypto_uint32.h"
#include "kembench_sort.h"

KEMBENCH_SORT(crypto_sort_uint32, crypto_uint32)

#endif
