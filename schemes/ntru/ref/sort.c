/* Round 3's Fixed_Type: digits shuffled by sorting them under random keys. */
#include "common/simd/ref.h"

#include "common/bytes.h"
#include "common/ct.h"
#include "poly.h"
#include "vector.h"

enum { COUNT = N - 1 };

static void order(uint32_t *low, uint32_t *high) {
    const uint32_t differ = *low ^ *high;
    const uint32_t difference = *high - *low;
    const uint32_t borrow = (difference ^ (differ & (difference ^ *low))) >> 31;
    *low ^= differ & (0 - borrow);
    *high ^= differ & (0 - borrow);
}

/* Orders x[i] and x[i + distance] for each i whose bit p is that of `start`. */
static void order_runs(uint32_t x[COUNT], int p, int start, int distance) {
    for (int run = start; run < COUNT - distance; run += 2 * p) {
        const int end = run + p < COUNT - distance ? run + p : COUNT - distance;
        for (int i = run; i < end; i++) {
            order(&x[i], &x[i + distance]);
        }
    }
}

/* Batcher's merge exchange: Algorithm 5.2.2M in Knuth's "The Art of Computer Programming". */
static void sort(uint32_t x[COUNT]) {
    const int top = 1 << (31 - __builtin_clz(COUNT - 1));
    for (int p = top; p > 0; p >>= 1) {
        order_runs(x, p, 0, p);
        for (int q = top; q > p; q >>= 1) {
            order_runs(x, p, p, q - p);
        }
    }
}

void poly_sample_fixed(poly *r, const uint8_t bytes[FIXED_BYTES + SAMPLE_SLACK]) {
    uint32_t words[COUNT];
    for (unsigned i = 0; i < COUNT; i++) {
        const unsigned bit = SORT_KEY_BITS * i;
        const uint32_t key = (uint32_t)(load_le64(bytes + (bit >> 3)) >> (bit & 7));
        const uint32_t digit = i < WEIGHT / 2 ? 1 : i < WEIGHT ? 2 : 0;
        words[i] = (key << 2 | digit) ^ 0x80000000; /* the order is that of signed words */
    }
    sort(words);
    for (int i = 0; i < COUNT; i++) {
        vec_store(r->c + i, vec_mod3(words[i] & 3));
    }
    poly_truncate(r, COUNT);
    ct_wipe(words, sizeof words);
}
