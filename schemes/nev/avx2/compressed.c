/* The compressed packing, sixteen groups at a time. */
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

static ALWAYS_INLINE void load_members(lanes members[GROUP], const int16_t *in) {
    lanes x[GROUP];
    load_records(x, in, GROUP);
    const lanes blended[GROUP] = BLENDS_5(x, MEMBER_MASK);
    UNROLL
    for (int i = 0; i < GROUP; i++) {
        members[i] = sort_member(blended[i], GROUP, i);
    }
}

static ALWAYS_INLINE lanes place_member(lanes x, int i) {
    return spread_member(x, GROUP, i);
}

static ALWAYS_INLINE void store_members(int16_t *out, const lanes x[GROUP]) {
    const lanes records[GROUP] = BLENDS_5(x, VECTOR_MASK);
    store_records(out, records, GROUP);
}

static ALWAYS_INLINE void load_words(lanes words[WORDS], const uint8_t *in) {
    lanes x[WORDS];
    load_records(x, in, WORDS);
    const lanes blended[WORDS] = BLENDS_3(x, MEMBER_MASK);
    UNROLL
    for (int w = 0; w < WORDS; w++) {
        words[w] = sort_member(blended[w], WORDS, w);
    }
}

static ALWAYS_INLINE void store_words(uint8_t *out, const lanes words[WORDS]) {
    lanes x[WORDS];
    UNROLL
    for (int w = 0; w < WORDS; w++) {
        x[w] = spread_member(words[w], WORDS, w);
    }
    const lanes records[WORDS] = BLENDS_3(x, VECTOR_MASK);
    store_records(out, records, WORDS);
}

static ALWAYS_INLINE lanes weigh_bytes(lanes x, int low, int high) {
    return _mm256_maddubs_epi16(x, splat(low | high << 8));
}

static ALWAYS_INLINE lanes weigh_bit(lanes bit, int weight) {
    return _mm256_sign_epi16(splat(weight), bit);
}

static ALWAYS_INLINE lanes unsigned_high(lanes a, lanes b) {
    return _mm256_mulhi_epu16(a, b);
}

#include "vector/radix.h" /* kernel code */
