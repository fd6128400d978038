/* Little-endian bit fields of a compile-time width d <= 14, 32 at a time, which fill 4d bytes. No
 * access leaves the `size` bytes of the string. Callers unroll their loops, so that the tests on
 * `at` fold away. */
#ifndef KEMBENCH_AVX512_FIELDS_H
#define KEMBENCH_AVX512_FIELDS_H

#include <immintrin.h>
#include <stdint.h>

#include "common/avx512/indices.h"

enum { MAX_FIELD_BITS = 14 };

/* The opmask of the first `count` < 64 bytes. */
static ALWAYS_INLINE __mmask64 first_bytes(int count) {
    return ((uint64_t)1 << count) - 1;
}

/* The 32 fields that start at byte `at`. */
static ALWAYS_INLINE __m512i fields_unpack32(const uint8_t *in, int at, int size, int d) {
    int start = at;
    __m512i x;
    if (size - at >= 64) {
        x = _mm512_loadu_si512(in + start);
    } else if (size >= 64) {
        start = size - 64;
        x = _mm512_loadu_si512(in + start);
    } else {
        x = _mm512_maskz_loadu_epi8(first_bytes(size - at), in + start);
    }
    /* Each 64 bits take the bytes of four fields, which start at bit 0 or 4 of the first. */
    const byte_vector nibble = (byte_index() >> 3) * (uint8_t)d;
    const byte_vector within = byte_index() & 7;
    const byte_vector bytes = (nibble >> 1) + within + (uint8_t)(at - start);
    const byte_vector bits = (nibble & 1) * 4 + (within >> 1) * (uint8_t)d + (within & 1) * 8;
    x = _mm512_multishift_epi64_epi8((__m512i)bits, _mm512_permutexvar_epi8((__m512i)bytes, x));
    return _mm512_and_si512(x, _mm512_set1_epi16((int16_t)((1 << d) - 1)));
}

/* Closes the gaps after the first `used` bytes of every `period`. */
static ALWAYS_INLINE byte_vector fields_gather(int used, int period) {
    return byte_index() + byte_index() / (uint8_t)used * (uint8_t)(period - used);
}

/* Writes 32 values below 2^d at byte `at`. It clobbers later bytes, so pack front to back. */
static ALWAYS_INLINE void fields_pack32(uint8_t *out, int at, int size, int d, __m512i x) {
    /* Join neighbours until they fill whole bytes: 2d bits in each 32, 4d in 64, or 8d in 128. */
    int period = 4;
    x = _mm512_madd_epi16(x, _mm512_set1_epi32(1 | 1 << (16 + d)));
    if (d % 4 != 0) {
        period = 8;
        x = _mm512_sllv_epi32(x, _mm512_set1_epi64(32 - 2 * d));
        x = _mm512_srlv_epi64(x, _mm512_set1_epi64(32 - 2 * d));
    }
    if (d % 2 != 0) {
        period = 16;
        const int up = 4 * d;
        const __m512i lower = _mm512_sllv_epi64(_mm512_bsrli_epi128(x, 8), _mm512_set1_epi64(up));
        x = _mm512_or_si512(lower, _mm512_srlv_epi64(x, _mm512_set4_epi64(64 - up, 0, 64 - up, 0)));
    }
    x = _mm512_permutexvar_epi8((__m512i)fields_gather(period * d / 16, period), x);
    if (size - at >= 64) {
        _mm512_storeu_si512(out + at, x);
    } else {
        _mm512_mask_storeu_epi8(out + at, first_bytes(size - at), x);
    }
}

#endif
