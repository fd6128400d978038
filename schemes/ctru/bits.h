/* The message without a code. Bit j of its 16-bit word i governs coefficient i + j MESSAGE_WORDS,
 * so a vector of words needs no shuffle. */
#ifndef CTRU_BITS_H
#define CTRU_BITS_H

#include <string.h>

#include "params.h"
#include "rows.h"

enum { MESSAGE_WORDS = N / 16 };

_Static_assert(MESSAGE_WORDS >= LANES, "the message must fill a vector");

/* A last vector that would not be full overlaps the one before it. */
static ALWAYS_INLINE int first_word(int word) {
    return word + LANES <= MESSAGE_WORDS ? word : MESSAGE_WORDS - LANES;
}

/* The bits as masks: -1 for a one. */
static ALWAYS_INLINE void poly_bits_encode(poly *a, const uint8_t m[MESSAGE_BYTES]) {
    for (int word = 0; word < MESSAGE_WORDS; word += LANES) {
        const int i = first_word(word);
        lanes words;
        memcpy(&words, m + 2 * i, sizeof words);
        UNROLL
        for (int j = 0; j < 16; j++) {
            const lanes mask = lanes_less(lanes_shift_left(words, 15 - j), splat(0));
            lanes_store_unaligned(a->c + i + j * MESSAGE_WORDS, mask);
        }
    }
    memset(a->c + CARRIERS, 0, (N - CARRIERS) * sizeof a->c[0]);
}

/* Input in [0, q2). A bit is one from q2/4 on and below 3 q2/4. */
static ALWAYS_INLINE void poly_bits_decode(uint8_t m[MESSAGE_BYTES], const poly *a) {
    for (int word = 0; word < MESSAGE_WORDS; word += LANES) {
        const int i = first_word(word);
        lanes words = splat(0);
        UNROLL
        for (int j = 0; j < 16; j++) {
            const lanes v = lanes_load_unaligned(a->c + i + j * MESSAGE_WORDS);
            const lanes one = lanes_xor(lanes_less(v, splat((Q2 + 3) / 4)),
                                        lanes_less(v, splat((3 * Q2 + 3) / 4)));
            words = lanes_xor(words, lanes_and(one, splat(1 << j)));
        }
        memcpy(m + 2 * i, &words, sizeof words);
    }
}

#endif
