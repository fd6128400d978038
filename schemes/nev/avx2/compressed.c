/* Sixteen groups at a time, one in each 16-bit lane. The change between base 97 and base 256 is
 * done as on paper: multiply each digit by its weight written in the other base, add up the
 * columns, and carry. */
#include "compressed.h" /* kernel code */

#include "avx2/vector.h"
#include "common/repeat.h"

enum { WORDS = GROUP_BYTES / 2 };

/* Each half of `size` vectors holds eight records of `size` words: member i of record g is in
 * lane (size g + i) mod 8. As size is odd, these lanes differ, so blends collect a member and one
 * shuffle sorts it. LANES_OF has the lanes of vector v that hold member i. */
#define HOLDS(size, v, i, l) (((8 * (v) + (l)) % (size) == (i)) << (l))
#define HOLDS_4(size, v, i, l)                                                                     \
    (HOLDS(size, v, i, l) | HOLDS(size, v, i, (l) + 1) | HOLDS(size, v, i, (l) + 2) |              \
     HOLDS(size, v, i, (l) + 3))
#define LANES_OF(size, v, i) (HOLDS_4(size, v, i, 0) | HOLDS_4(size, v, i, 4))

/* Macros, because a blend's mask must be a constant expression. */
#define MEMBER_MASK(size, j, i) LANES_OF(size, j, i)
#define VECTOR_MASK(size, j, v) LANES_OF(size, v, j)
#define BLEND_3(x, mask, size, k)                                                                  \
    _mm256_blend_epi16(_mm256_blend_epi16((x)[0], (x)[1], mask(size, 1, k)), (x)[2],               \
                       mask(size, 2, k))
#define BLEND_5(x, mask, size, k)                                                                  \
    _mm256_blend_epi16(_mm256_blend_epi16(BLEND_3(x, mask, size, k), (x)[3], mask(size, 3, k)),    \
                       (x)[4], mask(size, 4, k))
#define BLENDS_3(x, mask) {BLEND_3(x, mask, 3, 0), BLEND_3(x, mask, 3, 1), BLEND_3(x, mask, 3, 2)}
#define BLENDS_5(x, mask)                                                                          \
    {BLEND_5(x, mask, 5, 0), BLEND_5(x, mask, 5, 1), BLEND_5(x, mask, 5, 2),                       \
     BLEND_5(x, mask, 5, 3), BLEND_5(x, mask, 5, 4)}

/* Lane l takes lane (step l + offset) mod 8 of its half. */
static ALWAYS_INLINE lanes pick(lanes x, int step, int offset) {
#define SOURCE(l) (int16_t)(0x0100 + 0x0202 * ((step * (l) + offset) & 7))
    return _mm256_shuffle_epi8(x, _mm256_setr_epi16(REPEAT_16(SOURCE, 0)));
#undef SOURCE
}

static ALWAYS_INLINE lanes sort_member(lanes x, int size, int i) {
    return pick(x, size, i);
}

/* An odd number is its own inverse modulo 8. */
static ALWAYS_INLINE lanes spread_member(lanes x, int size, int i) {
    return pick(x, size, -size * i);
}

static ALWAYS_INLINE void load_records(lanes *x, const void *from, int size) {
    const __m128i_u *halves = from;
    UNROLL
    for (int v = 0; v < size; v++) {
        x[v] = _mm256_loadu2_m128i(halves + size + v, halves + v);
    }
}

static ALWAYS_INLINE void store_records(void *to, const lanes *x, int size) {
    __m128i_u *halves = to;
    UNROLL
    for (int v = 0; v < size; v++) {
        _mm256_storeu2_m128i(halves + size + v, halves + v, x[v]);
    }
}

static const uint64_t POWERS[GROUP] = {1, BASE, BASE *BASE, BASE *BASE *BASE,
                                       BASE *BASE *BASE *BASE};

/* Byte j of 97^i. A column of H is at most 96 (36 + 237 + 217) and a carry, below 2^16. */
static ALWAYS_INLINE int byte_of_power(int i, int j) {
    return (int)(POWERS[i] >> 8 * j & 0xFF);
}

static ALWAYS_INLINE void encode16(uint8_t *out, const int16_t *in) {
    lanes x[GROUP];
    load_records(x, in, GROUP);
    lanes digits[GROUP] = BLENDS_5(x, MEMBER_MASK);
    lanes low = splat(0);
    UNROLL
    for (int i = 0; i < GROUP; i++) {
        const lanes c = canonical(sort_member(digits[i], GROUP, i));
        low = _mm256_or_si256(low, lanes_shift_left(lanes_and(c, splat(7)), 3 * i + 1));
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
    words[0] = spread_member(_mm256_or_si256(low, carry), WORDS, 0);
    UNROLL
    for (int w = 1; w < WORDS; w++) {
        const lanes word = _mm256_or_si256(lanes_and(columns[2 * w - 2], splat(0xFF)),
                                           lanes_shift_left(columns[2 * w - 1], 8));
        words[w] = spread_member(word, WORDS, w);
    }
    const lanes records[WORDS] = BLENDS_3(words, VECTOR_MASK);
    store_records(out, records, WORDS);
}

/* Digit i of 256^j. A column is at most 255 (1 + 62 + 61 + 96) + 35 = 56135. */
#define DIGIT_OF_POWER(j, power) ((1ULL << 8 * (j)) / (power) % BASE)
#define DIGITS_OF_POWER(j)                                                                         \
    {DIGIT_OF_POWER(j, 1), DIGIT_OF_POWER(j, BASE), DIGIT_OF_POWER(j, BASE * BASE),                \
     DIGIT_OF_POWER(j, BASE * BASE * BASE), DIGIT_OF_POWER(j, BASE * BASE * BASE * BASE)}
static const uint8_t WEIGHTS[5][GROUP] = {REPEAT_4(DIGITS_OF_POWER, 0), DIGITS_OF_POWER(4)};

/* Adds to column i what the bytes `first` and `second` of H, side by side in x, give it. */
static ALWAYS_INLINE lanes add_bytes(lanes column, int i, lanes x, int first, int second) {
    const int weights = WEIGHTS[first][i] | WEIGHTS[second][i] << 8;
    return weights ? lanes_add(column, _mm256_maddubs_epi16(x, splat(weights))) : column;
}

/* x / 97 for x < 57456: the factor is (2^22 + 73) / 97, and 73 x < 2^22. */
static ALWAYS_INLINE lanes divide(lanes x) {
    return lanes_shift_right(_mm256_mulhi_epu16(x, splat((1 << 22) / BASE + 1)), 6);
}

static ALWAYS_INLINE void decode16(int16_t *out, const uint8_t *in) {
    lanes x[WORDS];
    load_records(x, in, WORDS);
    lanes words[WORDS] = BLENDS_3(x, MEMBER_MASK);
    UNROLL
    for (int w = 0; w < WORDS; w++) {
        words[w] = sort_member(words[w], WORDS, w);
    }
    /* Paired so, the weights add up to at most 123, and no sum of two products saturates. */
    const lanes swap = lanes_and(lanes_xor(words[1], words[2]), splat(0xFF00));
    const lanes bytes_0_3 = lanes_xor(words[1], swap);
    const lanes bytes_2_1 = lanes_xor(words[2], swap);
    const lanes byte_4 = lanes_and(words[0], splat(1));

    lanes members[GROUP];
    lanes carry = splat(0);
    UNROLL
    for (int i = 0; i < GROUP; i++) {
        lanes column = _mm256_sign_epi16(splat(WEIGHTS[4][i]), byte_4);
        column = add_bytes(add_bytes(column, i, bytes_0_3, 0, 3), i, bytes_2_1, 2, 1);
        column = lanes_add(column, carry);
        if (i < GROUP - 1) {
            carry = divide(column);
            column = lanes_sub(column, lanes_low(carry, factor(BASE)));
        }
        const lanes low = lanes_and(lanes_shift_right(words[0], 3 * i + 1), splat(7));
        members[i] = spread_member(_mm256_or_si256(lanes_shift_left(column, 3), low), GROUP, i);
    }
    const lanes records[GROUP] = BLENDS_5(members, VECTOR_MASK);
    store_records(out, records, GROUP);
}

/* The last step overlaps the one before it, so that no access leaves the groups. */
static ALWAYS_INLINE int first_group(int g) {
    return g < GROUPS - LANES ? g : GROUPS - LANES;
}

void poly_encode(uint8_t out[POLY_BYTES], const poly *a) {
    for (int g = 0; g < GROUPS; g += LANES) {
        encode16(out + first_group(g) * GROUP_BYTES, a->c + first_group(g) * GROUP);
    }
    encode_tail(out, a);
}

void poly_decode(poly *a, const uint8_t in[POLY_BYTES]) {
    for (int g = 0; g < GROUPS; g += LANES) {
        decode16(a->c + first_group(g) * GROUP, in + first_group(g) * GROUP_BYTES);
    }
    decode_tail(a, in);
}
