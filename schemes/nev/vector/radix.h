/* The compressed packing, with one group in each lane. The change between base 97 and base 256 is
 * done as on paper: multiply each digit by its weight written in the other base, add up the
 * columns, and carry. Besides its vector.h, the includer defines:
 *
 *   load_members, store_members   move LANES groups, with coefficient i of each in vector i
 *   place_member(x, i)            what store_members takes for vector i
 *   load_words, store_words       the same for their 16-bit words, of which there are WORDS
 *   weigh_bytes(x, low, high)     the two bytes of x times weights whose sum is below 128
 *   weigh_bit(bit, weight)        the product, for a bit of 0 or 1
 *   unsigned_high(a, b)           the high half of the unsigned product
 */
#ifndef NEV_VECTOR_RADIX_H
#define NEV_VECTOR_RADIX_H

#include "common/repeat.h"
#include "common/simd/lanes.h"
#include "compressed.h"

static const uint64_t POWERS[GROUP] = {1, BASE, BASE *BASE, BASE *BASE *BASE,
                                       BASE *BASE *BASE *BASE};

/* Byte j of 97^i. A column of H is at most 96 (36 + 237 + 217) and a carry, below 2^16. */
static ALWAYS_INLINE int byte_of_power(int i, int j) {
    return (int)(POWERS[i] >> 8 * j & 0xFF);
}

static ALWAYS_INLINE void encode_groups(uint8_t *out, const int16_t *in) {
    lanes digits[GROUP];
    load_members(digits, in);
    lanes low = splat(0);
    UNROLL
    for (int i = 0; i < GROUP; i++) {
        const lanes c = canonical(digits[i]);
        low = lanes_xor(low, lanes_shift_left(lanes_and(c, splat(7)), 3 * i + 1));
        digits[i] = lanes_shift_right(c, 3);
    }

    lanes columns[4];
    lanes carry = digits[0];
    UNROLL
    for (int j = 0; j < 4; j++) {
        lanes sum = splat(0);
        UNROLL
        for (int i = j + 1; i < GROUP; i++) { /* 97^j < 256^j */
            sum = lanes_add(sum, lanes_low(digits[i], factor(byte_of_power(i, j))));
        }
        columns[j] = lanes_add(sum, carry);
        carry = lanes_shift_right(columns[j], 8);
    }

    lanes words[WORDS];
    words[0] = lanes_xor(low, carry);
    UNROLL
    for (int w = 1; w < WORDS; w++) {
        words[w] = lanes_xor(lanes_and(columns[2 * w - 2], splat(0xFF)),
                             lanes_shift_left(columns[2 * w - 1], 8));
    }
    store_words(out, words);
}

/* Digit i of 256^j. A column is at most 255 (1 + 62 + 61 + 96) + 35 = 56135. */
#define DIGIT_OF_POWER(j, power) ((1ULL << 8 * (j)) / (power) % BASE)
#define DIGITS_OF_POWER(j)                                                                         \
    {DIGIT_OF_POWER(j, 1), DIGIT_OF_POWER(j, BASE), DIGIT_OF_POWER(j, BASE * BASE),                \
     DIGIT_OF_POWER(j, BASE * BASE * BASE), DIGIT_OF_POWER(j, BASE * BASE * BASE * BASE)}
static const uint8_t WEIGHTS[5][GROUP] = {REPEAT_4(DIGITS_OF_POWER, 0), DIGITS_OF_POWER(4)};

/* Adds to column i what the bytes `first` and `second` of H, side by side in x, give it. */
static ALWAYS_INLINE lanes add_bytes(lanes column, int i, lanes x, int first, int second) {
    const int low = WEIGHTS[first][i];
    const int high = WEIGHTS[second][i];
    return low || high ? lanes_add(column, weigh_bytes(x, low, high)) : column;
}

/* x / 97 for x < 57456: the factor is (2^22 + 73) / 97, and 73 x < 2^22. */
static ALWAYS_INLINE lanes divide(lanes x) {
    return lanes_shift_right(unsigned_high(x, splat((1 << 22) / BASE + 1)), 6);
}

static ALWAYS_INLINE void decode_groups(int16_t *out, const uint8_t *in) {
    lanes words[WORDS];
    load_words(words, in);
    /* Paired so, the weights add up to at most 123, as weigh_bytes asks. */
    const lanes swap = lanes_and(lanes_xor(words[1], words[2]), splat(0xFF00));
    const lanes bytes_0_3 = lanes_xor(words[1], swap);
    const lanes bytes_2_1 = lanes_xor(words[2], swap);
    const lanes byte_4 = lanes_and(words[0], splat(1));

    lanes members[GROUP];
    lanes carry = splat(0);
    UNROLL
    for (int i = 0; i < GROUP; i++) {
        lanes column = weigh_bit(byte_4, WEIGHTS[4][i]);
        column = add_bytes(add_bytes(column, i, bytes_0_3, 0, 3), i, bytes_2_1, 2, 1);
        column = lanes_add(column, carry);
        if (i < GROUP - 1) {
            carry = divide(column);
            column = lanes_sub(column, lanes_low(carry, factor(BASE)));
        }
        const lanes low = lanes_and(lanes_shift_right(words[0], 3 * i + 1), splat(7));
        members[i] = place_member(lanes_xor(lanes_shift_left(column, 3), low), i);
    }
    store_members(out, members);
}

/* The last step overlaps the one before it, so that no access leaves the groups. */
static ALWAYS_INLINE int first_group(int g) {
    return g < GROUPS - LANES ? g : GROUPS - LANES;
}

void poly_encode(uint8_t out[POLY_BYTES], const poly *a) {
    for (int g = 0; g < GROUPS; g += LANES) {
        encode_groups(out + first_group(g) * GROUP_BYTES, a->c + first_group(g) * GROUP);
    }
    encode_tail(out, a);
}

void poly_decode(poly *a, const uint8_t in[POLY_BYTES]) {
    for (int g = 0; g < GROUPS; g += LANES) {
        decode_groups(a->c + first_group(g) * GROUP, in + first_group(g) * GROUP_BYTES);
    }
    decode_tail(a, in);
}

#endif
