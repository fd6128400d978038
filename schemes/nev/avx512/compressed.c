/* The compressed packing, 32 groups at a time. */
#include "compressed.h" /* kernel code */

#include "avx512/vector.h"

enum { WORDS = GROUP_BYTES / 2 };

/* `size` vectors hold 32 records of `size` words: member i of record g is in lane (size g + i) mod
 * 32. As size is odd, these lanes differ, so blends collect a member and one permutation sorts it.
 *
 * Lane l of vector v holds member (32 v + l) mod size. With vector v at place 32 v mod size, lane l
 * thus has the members in order, but rotated by l places. The blends form a barrel shifter. */

static ALWAYS_INLINE __mmask32 lanes_that_move(int size, int step) {
    __mmask32 mask = 0;
    UNROLL
    for (int l = 0; l < LANES; l++) {
        mask |= (__mmask32)((l % size & step) != 0) << l;
    }
    return mask;
}

/* Lane l of x[i] takes that of x[i + direction l], with indices modulo size. */
static ALWAYS_INLINE void rotate_places(lanes *x, int size, int direction) {
    UNROLL
    for (int bit = 0; bit < 3; bit++) {
        const int step = 1 << bit;
        if (step < size) {
            lanes before[GROUP];
            UNROLL
            for (int i = 0; i < size; i++) {
                before[i] = x[i];
            }
            UNROLL
            for (int i = 0; i < size; i++) {
                const lanes moved = before[(i + size + direction * step) % size];
                x[i] = _mm512_mask_blend_epi16(lanes_that_move(size, step), before[i], moved);
            }
        }
    }
}

static ALWAYS_INLINE lanes sort_member(lanes x, int size, int i) {
    return _mm512_permutexvar_epi16((lanes)(word_index() * (uint16_t)size + (uint16_t)i), x);
}

static ALWAYS_INLINE lanes spread_member(lanes x, int size, int i) {
    const word_vector record = (word_index() - (uint16_t)i) * (uint16_t)INVERSE_MOD_R(size);
    return _mm512_permutexvar_epi16((lanes)record, x);
}

static ALWAYS_INLINE void load_records(lanes *members, const void *from, int size) {
    UNROLL
    for (int v = 0; v < size; v++) {
        members[v * LANES % size] = _mm512_loadu_si512((const __m512i_u *)from + v);
    }
    rotate_places(members, size, -1);
    UNROLL
    for (int i = 0; i < size; i++) {
        members[i] = sort_member(members[i], size, i);
    }
}

/* The members have been spread. */
static ALWAYS_INLINE void store_records(void *to, lanes *members, int size) {
    rotate_places(members, size, 1);
    UNROLL
    for (int v = 0; v < size; v++) {
        _mm512_storeu_si512((__m512i_u *)to + v, members[v * LANES % size]);
    }
}

static ALWAYS_INLINE void load_members(lanes members[GROUP], const int16_t *in) {
    load_records(members, in, GROUP);
}

static ALWAYS_INLINE lanes place_member(lanes x, int i) {
    return spread_member(x, GROUP, i);
}

static ALWAYS_INLINE void store_members(int16_t *out, lanes members[GROUP]) {
    store_records(out, members, GROUP);
}

static ALWAYS_INLINE void load_words(lanes words[WORDS], const uint8_t *in) {
    load_records(words, in, WORDS);
}

static ALWAYS_INLINE void store_words(uint8_t *out, lanes words[WORDS]) {
    UNROLL
    for (int w = 0; w < WORDS; w++) {
        words[w] = spread_member(words[w], WORDS, w);
    }
    store_records(out, words, WORDS);
}

static ALWAYS_INLINE lanes weigh_bytes(lanes x, int low, int high) {
    return _mm512_maddubs_epi16(x, splat(low | high << 8));
}

static ALWAYS_INLINE lanes weigh_bit(lanes bit, int weight) {
    return lanes_low(hide_mask(bit), factor(weight));
}

static ALWAYS_INLINE lanes unsigned_high(lanes a, lanes b) {
    return _mm512_mulhi_epu16(a, b);
}

#include "vector/radix.h" /* kernel code */
