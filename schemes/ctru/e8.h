/* The scalable E8 code: (q2/2) times the [8,4,4] extended Hamming code, modulo q2. */
#ifndef CTRU_E8_H
#define CTRU_E8_H

#include "params.h"
#include "rows.h"

/* The codeword of a nibble, with coordinate j in bit j. */
#define E8_ROW(nibble, bit, word) ((0U - ((nibble) >> (bit) & 1U)) & (word))
#define E8_CODEWORD(nibble)                                                                        \
    (E8_ROW(nibble, 0, 0x55) ^ E8_ROW(nibble, 1, 0x0F) ^ E8_ROW(nibble, 2, 0x3C) ^                 \
     E8_ROW(nibble, 3, 0xF0))

/* The cost of a codeword must fit in 16 bits. */
_Static_assert(8 * Q2 <= INT16_MAX, "the E8 decoder needs q2 below 4096");

typedef struct {
    lanes cost;
    lanes nibble;
} e8_candidate;

/* The cheapest word of coset t. Pair p is (t, 0) if u[p] is clear and (1 - t, 1) if it is set, and
 * an even number are set. Ties go to a clear u[p], and then to flipping the lowest p. */
static ALWAYS_INLINE e8_candidate e8_decode_coset(const lanes w[8], int t) {
    lanes u[4];
    lanes gap[4];
    lanes cost = splat(0);
    lanes odd = splat(0);
    lanes least_gap = splat(INT16_MAX);
    UNROLL
    for (int p = 0; p < 4; p++) {
        const lanes clear = lanes_choose(t, w[2 * p], splat(0));
        const lanes set = lanes_choose(t, w[2 * p + 1], lanes_add(w[2 * p], w[2 * p + 1]));
        const lanes cheaper = lanes_min(set, clear);
        u[p] = lanes_less(set, clear);
        gap[p] = lanes_add(lanes_sub(set, cheaper), lanes_sub(clear, cheaper));
        cost = lanes_add(cost, cheaper);
        odd = lanes_xor(odd, u[p]);
        least_gap = lanes_min(least_gap, gap[p]);
    }
    cost = lanes_add(cost, lanes_and(odd, least_gap));
    UNROLL
    for (int p = 0; p < 4; p++) {
        const lanes still_odd = lanes_and(odd, lanes_less(least_gap, gap[p]));
        u[p] = lanes_xor(u[p], lanes_xor(odd, still_odd));
        odd = still_odd;
    }
    /* t + 2 u0 + 4 (u0 xor u1) + 8 u3 */
    const lanes low = lanes_xor(lanes_and(u[0], splat(6)), lanes_and(u[1], splat(4)));
    return (e8_candidate){cost, lanes_xor(lanes_xor(low, splat(t)), lanes_and(u[3], splat(8)))};
}

/* The nibble of the nearest codeword to an octet in [0, q2)^8.
 *
 * At distance |v| from 0, a one costs (q2/2 - |v|)^2 - |v|^2 = (q2/4)(q2 - 4|v|) more than a zero.
 * So the weights q2 - 4|v| order the codewords as the squared distances do, ties included. */
static ALWAYS_INLINE lanes e8_decode(const lanes v[8]) {
    lanes w[8];
    UNROLL
    for (int j = 0; j < 8; j++) {
        const lanes distance = lanes_min(v[j], lanes_sub(splat(Q2), v[j]));
        w[j] = lanes_sub(splat(Q2), lanes_shift_left(distance, 2));
    }
    const e8_candidate a = e8_decode_coset(w, 0);
    const e8_candidate b = e8_decode_coset(w, 1);
    return lanes_select(lanes_less(b.cost, a.cost), b.nibble, a.nibble);
}

#endif
