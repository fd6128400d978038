/* Algorithms 11 and 12 of FIPS 203, for residues of 1, 2 or 4 coefficients.
 *
 * Multiplying by b maps each pair (a0, a1) of neighbours linearly. A factor holds R times the two
 * rows of that map, one vector each, so each coefficient of a product is one multiply-add of pairs.
 * The hybrid NTT has parts E and O in y = x^2, and (aE + x aO) b = (aE bE + aO y bO) +
 * x (aE bO + aO bE). Its factor holds the maps of y bO, bE and bO, in that order.
 *
 * The includer's instruction set has that multiply-add, and the includer defines:
 *
 *   flip_neighbours(x)
 *   join_neighbours(x, y)       the even lanes of x and the odd ones of y
 *   add_pair_products(s, x, y)  s + x0 y0 + x1 y1 for each pair, in 32 bits
 *   divide_sums_by_r(even, odd) mod_divide_by_r of such sums, for the even lanes and the odd ones
 */
#ifndef MLWE_VECTOR_PAIR_PRODUCT_H
#define MLWE_VECTOR_PAIR_PRODUCT_H

#include <stddef.h>

#include "common/repeat.h"
#include "dot.h"
#include "vector/montgomery.h"

enum { VECTORS = PART / LANES, MAPS = 2 * PARTS - 1 };

typedef struct {
    lanes even;
    lanes odd;
} pair_map;

_Static_assert(sizeof(pair_map) * MAPS * VECTORS == sizeof(poly_factor), "maps fill a factor");

#ifdef PARAM_NTT_FULL

/* Neighbours are separate residues, so the rows are (b0, 0) and (0, b1). */
void poly_prepare(poly_factor *factor, const poly *a) {
    const lanes zero = splat(0);
    pair_map *maps = (pair_map *)factor->c;
    for (int i = 0; i < VECTORS; i++) {
        const lanes b = multiply(lanes_load(a->c + i * LANES), constant_twiddle(PREPARE));
        maps[i].even = join_neighbours(b, zero);
        maps[i].odd = join_neighbours(zero, b);
    }
}

#else

#define GAMMA(i) PAIR(PREPARE, PREPARE_GAMMA(i))
#define GAMMA_COMPANION(i) PAIR((Q_INVERSE) * (PREPARE), PREPARE_GAMMA(i) * Q_INVERSE)
_Alignas(lanes) static const uint32_t GAMMAS[2][RESIDUES] = {{REPEAT_128(GAMMA, 0)},
                                                             {REPEAT_128(GAMMA_COMPANION, 0)}};

/* The rows of b0 + b1 y are (b0, gamma b1) and (b1, b0). */
void poly_prepare(poly_factor *factor, const poly *a) {
    pair_map *maps = (pair_map *)factor->c;
    for (int i = 0; i < VECTORS; i++, maps += MAPS) {
        const twiddle gamma = table_twiddle(GAMMAS[0], GAMMAS[1], i);
        UNROLL
        for (int part = 0; part < PARTS; part++) {
            const lanes b = lanes_load(a->c + part * PART + i * LANES);
            const lanes swapped = flip_neighbours(b);
            const lanes even = multiply(b, gamma);
            maps[PARTS - 1 + part] = (pair_map){even, multiply(swapped, constant_twiddle(PREPARE))};
            if (part == 1) { /* those of y b are (gamma b1, gamma b0) and (b0, gamma b1) */
                const lanes gamma_b0 = multiply(swapped, gamma);
                maps[0] = (pair_map){join_neighbours(flip_neighbours(even), gamma_b0), even};
            }
        }
    }
}

#endif

void poly_dot(poly *r, const poly a[K], const poly_factor b[K]) {
    for (size_t i = 0; i < VECTORS; i++) {
        UNROLL
        for (size_t to = 0; to < PARTS; to++) {
            lanes even = splat(0);
            lanes odd = splat(0);
            UNROLL
            for (size_t j = 0; j < K; j++) {
                UNROLL
                for (size_t from = 0; from < PARTS; from++) {
                    const pair_map *map =
                        (const pair_map *)b[j].c + i * MAPS + (PARTS - 1 + to - from);
                    const lanes x = lanes_load(a[j].c + from * PART + i * LANES);
                    even = add_pair_products(even, x, map->even);
                    odd = add_pair_products(odd, x, map->odd);
                }
            }
            const lanes sum = divide_sums_by_r(even, odd);
            lanes_store(r->c + to * PART + i * LANES, reduce_if(DOT_BOUND >= (int)Q, sum));
        }
    }
}

#endif
