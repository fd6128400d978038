/* AES-256 with AES-NI, on 128-bit vectors. */
#include "common/aes.h"

#include <immintrin.h>

#include "common/avx2/aes_schedule.h"
#include "common/blocks.h"
#include "common/compiler.h"
#include "common/ct.h"

/* Enough to hide the latency of aesenc. */
enum { BLOCKS = 8, BATCH_BYTES = 16 * BLOCKS };

/* Turns the big-endian counter of a block into a native word, and back. */
static ALWAYS_INLINE __m128i aes_swap_counter(__m128i block) {
    return _mm_shuffle_epi8(block, _mm_setr_epi32(0x03020100, 0x07060504, 0x0B0A0908, 0x0C0D0E0F));
}

/* Writes BATCH_BYTES of key stream, and returns the next counter. */
static NEVER_INLINE __m128i aes256_ctr_x8(uint8_t *out, const aes256_key *key, __m128i counter) {
    const __m128i *const round_keys = (const __m128i *)key->bytes;
    __m128i state[BLOCKS];
    UNROLL
    for (int i = 0; i < BLOCKS; i++) {
        state[i] = aes_swap_counter(counter) ^ round_keys[0];
        counter = _mm_add_epi32(counter, _mm_setr_epi32(0, 0, 0, 1));
    }
    UNROLL
    for (int round = 1; round < AES256_ROUNDS; round++) {
        UNROLL
        for (int i = 0; i < BLOCKS; i++) {
            state[i] = _mm_aesenc_si128(state[i], round_keys[round]);
            /* Otherwise a compiler may finish one block before it starts the next. */
            __asm__ volatile("" : "+x"(state[i]));
        }
    }
    UNROLL
    for (int i = 0; i < BLOCKS; i++) {
        state[i] = _mm_aesenclast_si128(state[i], round_keys[AES256_ROUNDS]);
        _mm_storeu_si128((__m128i *)(out + 16 * i), state[i]);
    }
    return counter;
}

void aes256_ctr(uint8_t *out, size_t length, const aes256_key *key, const uint8_t iv[16]) {
    __m128i counter = aes_swap_counter(_mm_loadu_si128((const __m128i *)iv));
    for (; length >= BATCH_BYTES; out += BATCH_BYTES, length -= BATCH_BYTES) {
        counter = aes256_ctr_x8(out, key, counter);
    }
    if (length > 0) {
        uint8_t batch[BATCH_BYTES];
        aes256_ctr_x8(batch, key, counter);
        take_bytes(out, length, &(byte_span){batch, sizeof batch});
        ct_wipe(batch, sizeof batch);
    }
}
