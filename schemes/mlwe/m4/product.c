/* Algorithms 11 and 12 of FIPS 203: a coefficient of a product modulo y^2 - gamma is one smlad.
 *
 * In the hybrid NTT a residue is E(y) + x O(y) with y = x^2, and a product is
 * (E E' + O y O') + x (E O' + O E'). So a factor holds E', O' and y O'. */
#include "common/repeat.h"
#include "m4/arithmetic.h"
#include "poly.h"

enum { EVEN, ODD, SHIFTED_ODD, TERMS = 2 * PARTS - 1 };

/* For b0 + b1 y, times the -2^32 that the reduction divides by. */
typedef struct __attribute__((may_alias)) {
    pair wrapped; /* b0, gamma b1 */
    pair plain;   /* b0, b1 */
} term;

_Static_assert(sizeof(term) * TERMS * RESIDUES <= sizeof(poly_factor), "the terms must fit");
_Static_assert(((int64_t)DEGREE * K * Q << (Q_BITS - 1)) + ((int64_t)Q << 16) < INT32_MAX,
               "k q is too large for one reduction in poly_dot");

#define GAMMA(i) PLANTARD(TIMES_ZETA((i) & 1 ? Q - MINUS_R2 : MINUS_R2, 64 + (i) / 2))

static const int32_t GAMMAS[RESIDUES] = {REPEAT_128(GAMMA, 0)};

void poly_prepare(poly_factor *restrict factor, const poly *a) {
    const pair *in = (const pair *)a->c;
    term *out = (term *)factor->c;
    for (int i = 0; i < RESIDUES; i++, out += TERMS) {
        UNROLL
        for (int part = 0; part < PARTS; part++) {
            const pair b = in[part * PAIRS + i];
            const pair plain = multiply(b, PLANTARD(MINUS_R2));
            const int32_t wrapped = __smlabb(times_top(GAMMAS[i], b), Q, 1 << 15);
            out[part] = (term){bottom_and_top(plain, wrapped), plain};
            if (part == ODD) { /* y (b0 + b1 y) = gamma b1 + b0 y */
                const int32_t first = __smlabb(times_bottom(GAMMAS[i], b), Q, 1 << 15);
                out[SHIFTED_ODD] = (term){tops(wrapped, first), bottoms(wrapped >> 16, plain)};
            }
        }
    }
}

void poly_dot(poly *restrict r, const poly a[K], const poly_factor b[K]) {
    for (int i = 0; i < RESIDUES; i++) {
        UNROLL
        for (int to = 0; to < PARTS; to++) {
            int32_t low = 0;
            int32_t high = 0;
            UNROLL
            for (int j = 0; j < K; j++) {
                UNROLL
                for (int from = 0; from < PARTS; from++) {
                    const int which = from > to ? SHIFTED_ODD : to - from;
                    const term t = ((const term *)b[j].c)[TERMS * i + which];
                    const pair x = ((const pair *)a[j].c)[from * PAIRS + i];
                    low = __smlad(x, t.wrapped, low);
                    high = __smladx(x, t.plain, high);
                }
            }
            ((pair *)r->c)[to * PAIRS + i] =
                tops(divide_by_minus_r2(low), divide_by_minus_r2(high));
        }
    }
}
