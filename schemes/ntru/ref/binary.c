#include "common/simd/ref.h"

#include "binary.h"

#include "vector.h"

static uint64_t bit_at(const binary *a, unsigned i) {
    return a->words[i >> 6] >> (i & 63) & 1;
}

void binary_from_poly(binary *r, const poly *a) {
    *r = (binary){0};
    for (unsigned i = 0; i < N; i++) {
        r->words[i >> 6] |= (uint64_t)(a->c[i] & 1) << (i & 63);
    }
}

void binary_to_poly(poly *r, const binary *a) {
    for (unsigned i = 0; i < N; i++) {
        r->c[i] = (uint16_t)bit_at(a, i);
    }
    poly_truncate(r, N);
}

/* The comb method: Horner's rule over the bits of b's words, for all those words at once. */
void binary_mul_wide(uint64_t r[2 * BINARY_WORDS], const binary *a, const binary *b) {
    memset(r, 0, sizeof r[0] * 2 * BINARY_WORDS);
    for (int bit = 63; bit >= 0; bit--) {
        for (int i = 2 * BINARY_WORDS - 1; i > 0; i--) {
            r[i] = r[i] << 1 | r[i - 1] >> 63;
        }
        r[0] <<= 1;
        UNROLL
        for (int j = 0; j < CEILING(N, 64); j++) {
            const uint64_t mask = slice_first(b->words[j] >> bit);
            for (int i = 0; i < CEILING(N, 64); i++) {
                r[i + j] ^= a->words[i] & mask;
            }
        }
    }
}

void binary_permute(binary *restrict r, const binary *restrict a, int stride) {
    unsigned from = 0;
    for (int i = 0; i < BINARY_WORDS; i++) {
        uint64_t word = 0;
        for (int bit = 0; bit < 64; bit++) {
            word |= bit_at(a, from) << bit;
            from += (unsigned)stride;
            from -= from >= N ? N : 0;
        }
        r->words[i] = word;
    }
    binary_truncate(r);
}
