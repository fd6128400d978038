/* mla takes one column of a block of 8 by 8, with its entry of v from a lane. Blocks on the same
 * antidiagonal share their loads of h. */
#include "common/simd/neon.h"

#include "multiply.h"
#include "vector.h"

enum { BLOCKS = CEILING(BASE, WIDTH) };

/* Empty, but it stops gcc from loading all of h before the first product, and spilling it. */
static ALWAYS_INLINE vec pinned(vec x) {
    __asm__ volatile("" : "+w"(x));
    return x;
}

void hankel_base(uint16_t r[restrict ROOM(BASE)], const uint16_t *h, const uint16_t *v) {
    vec factors[BLOCKS];
    vec sums[BLOCKS];
    UNROLL
    for (int i = 0; i < BLOCKS; i++) {
        factors[i] = vec_load(v + WIDTH * i);
    }
    UNROLL
    for (int j = 0; j < WIDTH; j++) {
        const int columns = CEILING(BASE - j, WIDTH);
        UNROLL
        for (int diagonal = 0; diagonal < BLOCKS + columns - 1; diagonal++) {
            const vec entries = pinned(vec_load(h + j + WIDTH * diagonal));
            UNROLL
            for (int column = 0; column < columns; column++) {
                const int row = diagonal - column;
                if (0 <= row && row < BLOCKS) {
                    const vec term = entries * factors[column][j];
                    sums[row] = pinned(j == 0 && column == 0 ? term : sums[row] + term);
                }
            }
        }
    }
    UNROLL
    for (int row = 0; row < BLOCKS; row++) {
        vec_store(r + WIDTH * row, sums[row]);
    }
}
