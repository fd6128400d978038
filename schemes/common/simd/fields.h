/* Bit fields of a compile-time width d <= MAX_FIELD_BITS, LANES at a time, for the back ends that
 * have vectors. The fields start at byte `at` of a string of `size` >= 16 bytes, which no access
 * leaves. Callers unroll their loops, so that the tests on `at` fold away.
 *
 *   lanes_unpack(in, at, size, d)     the fields
 *   lanes_pack(out, at, size, d, x)   writes values below 2^d. It clobbers later bytes, so pack
 *                                     front to back.
 */
#ifndef KEMBENCH_SIMD_FIELDS_H
#define KEMBENCH_SIMD_FIELDS_H

#include "common/simd/lanes.h"

#if defined KEMBENCH_SIMD_AVX512_H
#include "common/avx512/fields.h"
#define lanes_unpack fields_unpack32
#define lanes_pack fields_pack32
#elif defined KEMBENCH_SIMD_AVX2_H
#include "common/avx2/fields.h"
#define lanes_unpack fields_unpack16
#define lanes_pack fields_pack16
#elif defined KEMBENCH_SIMD_NEON_H
#include "common/neon/fields.h"
#define lanes_unpack fields_unpack_vector
#define lanes_pack fields_pack_vector
#else
#error "one lane fills no whole byte: portable code packs with common/fields.h"
#endif

#endif
