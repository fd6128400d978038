/* vpmaddwd takes two columns at once, whose two entries of v are broadcast by a plain load. It
 * serves the even rows of a block of 16, and one antidiagonal later the odd ones. Blocks on the
 * same antidiagonal share their loads of h. */
#include "common/simd/avx2.h"

#include "multiply.h"
#include "vector.h"

enum { BLOCKS = CEILING(BASE, WIDTH) };

/* Empty, but it stops gcc from computing every product before the first sum, and spilling them. */
static ALWAYS_INLINE __m256i pinned(__m256i x) {
    __asm__ volatile("" : "+x"(x));
    return x;
}

static ALWAYS_INLINE __m256i broadcast_pair(const uint16_t *v) {
    int32_t pair;
    memcpy(&pair, v, sizeof pair);
    return _mm256_set1_epi32(pair);
}

void hankel_base(uint16_t r[restrict ROOM(BASE)], const uint16_t *h, const uint16_t *v) {
    __m256i sums[BLOCKS][2];
    UNROLL
    for (int j = 0; j < WIDTH; j += 2) {
        const int columns = CEILING(BASE - j, WIDTH);
        __m256i pairs[BLOCKS];
        UNROLL
        for (int column = 0; column < columns; column++) {
            pairs[column] = broadcast_pair(v + WIDTH * column + j);
        }
        UNROLL
        for (int k = 0; k < 2 * (BLOCKS + columns - 1); k++) {
            const int diagonal = k / 2;
            const int odd = k % 2;
            const __m256i entries = pinned(load256(h + WIDTH * diagonal + j + odd));
            UNROLL
            for (int column = 0; column < columns; column++) {
                const int row = diagonal - column;
                if (0 <= row && row < BLOCKS) {
                    const __m256i term = _mm256_madd_epi16(entries, pairs[column]);
                    const int first = j == 0 && column == 0;
                    sums[row][odd] = pinned(first ? term : _mm256_add_epi32(sums[row][odd], term));
                }
            }
        }
    }
    UNROLL
    for (int row = 0; row < BLOCKS; row++) {
        const __m256i odd = _mm256_slli_epi32(sums[row][1], 16);
        store256(r + WIDTH * row, _mm256_blend_epi16(sums[row][0], odd, 0xAA));
    }
}
