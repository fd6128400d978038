/* Multiplication by a binary polynomial b with no secret address.
 *
 * Each group of four coefficients of a has a table of its 16 subset sums, small enough for a
 * register. Four neighbouring bits of b choose a sum, and one byte shuffle makes that choice for 32
 * coefficients of the product. The work is about N^2 / 128 pairs of shuffles, whatever D is. */
#include "common/simd/avx2.h"
#include "sparse.h"

#define SMALLER(a, b) ((a) < (b) ? (a) : (b))

enum {
    GROUPS = CEILING(N, 4),
    /* A sum below q is split at this bit into two bytes, so that RUN of them add up in bytes. */
    SPLIT = Q < 512 ? 4 : 5,
    RUN = SMALLER(255 / ((1 << SPLIT) - 1), 255 / ((Q - 1) >> SPLIT)),
    /* At most D sums are nonzero. Where they could pass 16 bits, the total is kept below FOLD. */
    MAY_OVERFLOW = (D + 1) * (Q - 1) > UINT16_MAX,
    FOLD = 32768 / Q * Q,
    WIDTH = BLOCK / 32,
};

typedef struct {
    __m128i low, high;
} table;

/* x - m if that is not negative, else x. */
static ALWAYS_INLINE __m256i fold(__m256i x, int m) {
    return _mm256_min_epu16(x, lanes_sub(x, splat(m)));
}

/* Entry e is the sum modulo q of the a[t] for which bit t of e is set. */
static ALWAYS_INLINE void tabulate(table *t, const int16_t a[4]) {
    enum { NONE = 0, FIRST = 1, SECOND = 1 << 16, BOTH = FIRST | SECOND };
    const __m256i a01 = _mm256_broadcastd_epi32(_mm_loadu_si32(a));
    const __m256i a23 = _mm256_broadcastd_epi32(_mm_loadu_si32(a + 2));
    const __m256i by_bits_01 =
        _mm256_setr_epi32(NONE, FIRST, SECOND, BOTH, NONE, FIRST, SECOND, BOTH);
    const __m256i by_bit_3 =
        _mm256_setr_epi32(NONE, NONE, NONE, NONE, SECOND, SECOND, SECOND, SECOND);
    const __m256i without_a2 =
        _mm256_add_epi32(_mm256_madd_epi16(a01, by_bits_01), _mm256_madd_epi16(a23, by_bit_3));
    const __m256i with_a2 =
        _mm256_add_epi32(without_a2, _mm256_and_si256(a23, _mm256_set1_epi32(0xFFFF)));
    const __m256i sums = fold(fold(_mm256_packus_epi32(without_a2, with_a2), 2 * Q), Q);
    const __m256i bytes = _mm256_packus_epi16(_mm256_and_si256(sums, splat((1 << SPLIT) - 1)),
                                              lanes_shift_right(sums, SPLIT));
    _mm256_storeu_si256((__m256i *)t, _mm256_permute4x64_epi64(bytes, 0xD8));
}

/* Bit t of choices[i] is b_(i-t), with indices modulo N, for i < N + PADDED. */
static void spread(uint8_t *choices, uint8_t *ones, const bits *b) {
    const __m256i byte_of =
        _mm256_setr_epi64x(0, 0x0101010101010101, 0x0202020202020202, 0x0303030303030303);
    const __m256i places = _mm256_set1_epi64x((long long)0x8040201008040201);
    for (size_t i = 0; i < PADDED; i += 32) {
        const __m256i word = _mm256_broadcastd_epi32(_mm_loadu_si32(b->bytes + i / 8));
        const __m256i masked = _mm256_and_si256(_mm256_shuffle_epi8(word, byte_of), places);
        _mm256_storeu_si256((__m256i *)(ones + i), _mm256_min_epu8(masked, _mm256_set1_epi8(1)));
    }
    memcpy(ones - 3, ones + N - 3, 3);
    for (size_t i = 0; i < PADDED; i += 32) {
        __m256i x = _mm256_setzero_si256();
        UNROLL
        for (size_t t = 4; t-- > 0;) {
            const __m256i bit = _mm256_loadu_si256((const __m256i *)(ones + i - t));
            x = _mm256_or_si256(_mm256_add_epi8(x, x), bit);
        }
        _mm256_storeu_si256((__m256i *)(choices + i), x);
    }
    memcpy(choices + N, choices, N);
    memset(choices + 2 * N, 0, PADDED - N);
}

/* Adds the sums that `count` groups choose. totals[j] has the coefficients 0 to 7 and 16 to 23 of
 * 32, and then the others. */
static ALWAYS_INLINE void add_run(__m256i totals[WIDTH][2], size_t width, const table *tables,
                                  const uint8_t *choices, size_t count) {
    __m256i low[WIDTH] = {0}, high[WIDTH] = {0};
    UNROLL
    for (size_t g = 0; g < count; g++) {
        const __m256i lows = _mm256_broadcastsi128_si256(tables[g].low);
        const __m256i highs = _mm256_broadcastsi128_si256(tables[g].high);
        UNROLL
        for (size_t j = 0; j < width; j++) {
            const __m256i choice = _mm256_lddqu_si256((const __m256i *)(choices + 32 * j - 4 * g));
            low[j] = _mm256_add_epi8(low[j], _mm256_shuffle_epi8(lows, choice));
            high[j] = _mm256_add_epi8(high[j], _mm256_shuffle_epi8(highs, choice));
            /* Or gcc reorders the additions, and runs out of registers. */
            __asm__("" : "+x"(low[j]), "+x"(high[j]));
        }
    }
    UNROLL
    for (size_t j = 0; j < width; j++) {
        const __m256i pairs[2] = {_mm256_unpacklo_epi8(low[j], high[j]),
                                  _mm256_unpackhi_epi8(low[j], high[j])};
        UNROLL
        for (size_t half = 0; half < 2; half++) {
            const __m256i sum = _mm256_maddubs_epi16(pairs[half], splat(1 | 256 << SPLIT));
            const __m256i total = lanes_add(totals[j][half], sum);
            totals[j][half] = MAY_OVERFLOW ? fold(total, FOLD) : total;
        }
    }
}

static ALWAYS_INLINE void add_and_reduce(int16_t *c, __m256i total) {
    const __m256i x = lanes_add(lanes_load(c), total);
    const __m256i quotient = _mm256_mulhi_epu16(x, splat(65536 / Q));
    lanes_store(c, fold(lanes_sub(x, lanes_low(quotient, splat(Q))), Q));
}

/* 32 `width` coefficients of c. */
static ALWAYS_INLINE void add_block(int16_t *c, size_t width, const table *tables,
                                    const uint8_t *choices) {
    __m256i totals[WIDTH][2] = {0};
    size_t g = 0;
    for (; g + RUN <= GROUPS; g += RUN) {
        add_run(totals, width, tables + g, choices - 4 * g, RUN);
    }
    add_run(totals, width, tables + g, choices - 4 * g, GROUPS % RUN);
    UNROLL
    for (size_t j = 0; j < width; j++) {
        add_and_reduce(c + 32 * j, _mm256_permute2x128_si256(totals[j][0], totals[j][1], 0x20));
        add_and_reduce(c + 32 * j + 16,
                       _mm256_permute2x128_si256(totals[j][0], totals[j][1], 0x31));
    }
}

size_t binary_multiply_add(poly *restrict c, const poly *restrict a, const binary *b) {
    struct {
        _Alignas(64) table tables[GROUPS];
        _Alignas(32) uint8_t ones[32 + PADDED];
        uint8_t choices[N + PADDED];
        int16_t last[4];
    } s;
    spread(s.choices, s.ones + 32, b);
    memset(s.last, 0, sizeof s.last);
    memcpy(s.last, a->c + N / 4 * 4, N % 4 * sizeof(int16_t));
    for (size_t g = 0; g < N / 4; g++) {
        tabulate(&s.tables[g], a->c + 4 * g);
    }
    tabulate(&s.tables[N / 4], s.last);

    size_t k = 0;
    for (; k + 32 < N; k += BLOCK) {
        add_block(c->c + k, WIDTH, s.tables, s.choices + N + k);
    }
    if (k < N) {
        add_block(c->c + k, 1, s.tables, s.choices + N + k);
    }
    ct_wipe(&s, sizeof s);
    return GROUPS;
}
