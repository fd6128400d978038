/* Algorithms 11 and 12 of FIPS 203, for residues of 1, 2 or 4 coefficients.
 *
 * Multiplying by b maps each pair (a0, a1) of neighbours linearly. A factor holds R times the two
 * rows of that map, one vector each, so each coefficient of a product is one multiply-add of pairs.
 * The hybrid NTT has parts E and O in y = x^2, and (aE + x aO) b = (aE bE + aO y bO) +
 * x (aE bO + aO bE). Its factor holds the maps of y bO, bE and bO, in that order. */
#include <stddef.h>

#include "avx2/arithmetic.h"
#include "common/repeat.h"
#include "dot.h"

enum { VECTORS = PART / LANES, MAPS = 2 * PARTS - 1 };

typedef struct {
    __m256i even;
    __m256i odd;
} pair_map;

_Static_assert(sizeof(pair_map) * MAPS * VECTORS == sizeof(poly_factor), "maps fill a factor");

#ifdef PARAM_NTT_FULL

/* Neighbours are separate residues, so the rows are (b0, 0) and (0, b1). */
void poly_prepare(poly_factor *factor, const poly *a) {
    const __m256i zero = _mm256_setzero_si256();
    pair_map *maps = (pair_map *)factor->c;
    for (int i = 0; i < VECTORS; i++) {
        const __m256i b = multiply(lanes_load(a->c + i * LANES), constant_twiddle(PREPARE));
        maps[i].even = _mm256_blend_epi16(b, zero, 0xAA);
        maps[i].odd = _mm256_blend_epi16(zero, b, 0xAA);
    }
}

#else

#define GAMMA(i) PAIR(PREPARE, PREPARE_GAMMA(i))
#define GAMMA_COMPANION(i) PAIR((Q_INVERSE) * (PREPARE), PREPARE_GAMMA(i) * Q_INVERSE)
_Alignas(32) static const uint32_t GAMMAS[2][RESIDUES] = {{REPEAT_128(GAMMA, 0)},
                                                          {REPEAT_128(GAMMA_COMPANION, 0)}};

static ALWAYS_INLINE __m256i swap_neighbours(__m256i x) {
    const __m256i swap = _mm256_setr_epi8(2, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13, 2,
                                          3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13);
    return _mm256_shuffle_epi8(x, swap);
}

/* The rows of b0 + b1 y are (b0, gamma b1) and (b1, b0). */
void poly_prepare(poly_factor *factor, const poly *a) {
    pair_map *maps = (pair_map *)factor->c;
    for (int i = 0; i < VECTORS; i++, maps += MAPS) {
        const twiddle gamma = table_twiddle(GAMMAS[0], GAMMAS[1], i);
        UNROLL
        for (int part = 0; part < PARTS; part++) {
            const __m256i b = lanes_load(a->c + part * PART + i * LANES);
            const __m256i swapped = swap_neighbours(b);
            const __m256i even = multiply(b, gamma);
            maps[PARTS - 1 + part] = (pair_map){even, multiply(swapped, constant_twiddle(PREPARE))};
            if (part == 1) { /* those of y b are (gamma b1, gamma b0) and (b0, gamma b1) */
                const __m256i gamma_b0 = multiply(swapped, gamma);
                maps[0] =
                    (pair_map){_mm256_blend_epi16(swap_neighbours(even), gamma_b0, 0xAA), even};
            }
        }
    }
}

#endif

void poly_dot(poly *r, const poly a[K], const poly_factor b[K]) {
    for (size_t i = 0; i < VECTORS; i++) {
        UNROLL
        for (size_t to = 0; to < PARTS; to++) {
            __m256i even = _mm256_setzero_si256();
            __m256i odd = _mm256_setzero_si256();
            UNROLL
            for (size_t j = 0; j < K; j++) {
                UNROLL
                for (size_t from = 0; from < PARTS; from++) {
                    const pair_map *map =
                        (const pair_map *)b[j].c + i * MAPS + (PARTS - 1 + to - from);
                    const __m256i x = lanes_load(a[j].c + from * PART + i * LANES);
                    even = _mm256_add_epi32(even, _mm256_madd_epi16(x, map->even));
                    odd = _mm256_add_epi32(odd, _mm256_madd_epi16(x, map->odd));
                }
            }
            const __m256i sum = mod_divide_by_r16(even, odd, Q, Q_INVERSE);
            lanes_store(r->c + to * PART + i * LANES, reduce_if(DOT_BOUND >= (int)Q, sum));
        }
    }
}
