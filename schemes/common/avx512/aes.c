/* AES-256 with VAES, four blocks in a vector. */
#include "common/aes.h"

#include <immintrin.h>

#include "common/avx2/aes_schedule.h"
#include "common/compiler.h"

/* Two batches in flight hide the latency of aesenc. */
enum { VECTOR_BYTES = 64, BATCH_VECTORS = 4, BATCH_BYTES = BATCH_VECTORS * VECTOR_BYTES };

/* Turns the big-endian counter of each block into a native word, and back. */
static ALWAYS_INLINE __m512i swap_counters(__m512i blocks) {
    return _mm512_shuffle_epi8(blocks,
                               _mm512_set4_epi32(0x0C0D0E0F, 0x0B0A0908, 0x07060504, 0x03020100));
}

static ALWAYS_INLINE __m512i in_every_block(const uint8_t bytes[16]) {
    return _mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i *)bytes));
}

/* The next `count` vectors of key stream. Each round loads its key, since gcc would spill keys that
 * were kept in registers. */
static ALWAYS_INLINE void encrypt_counters(__m512i *stream, int count, const aes256_key *key,
                                           __m512i *counters) {
    UNROLL
    for (int i = 0; i < count; i++) {
        stream[i] = swap_counters(*counters) ^ in_every_block(key->bytes[0]);
        *counters = _mm512_add_epi32(*counters, _mm512_set4_epi32(4, 0, 0, 0));
    }
    UNROLL
    for (int round = 1; round < AES256_ROUNDS; round++) {
        UNROLL
        for (int i = 0; i < count; i++) {
            stream[i] = _mm512_aesenc_epi128(stream[i], in_every_block(key->bytes[round]));
            /* Otherwise a compiler may finish one vector before it starts the next. */
            __asm__ volatile("" : "+v"(stream[i]));
        }
    }
    UNROLL
    for (int i = 0; i < count; i++) {
        stream[i] = _mm512_aesenclast_epi128(stream[i], in_every_block(key->bytes[AES256_ROUNDS]));
    }
}

void aes256_ctr(uint8_t *out, size_t length, const aes256_key *key, const uint8_t iv[16]) {
    __m512i stream[BATCH_VECTORS];
    const __m512i first = _mm512_setr_epi32(0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 3);
    __m512i counters = _mm512_add_epi32(swap_counters(in_every_block(iv)), first);

    for (; length >= BATCH_BYTES; out += BATCH_BYTES, length -= BATCH_BYTES) {
        encrypt_counters(stream, BATCH_VECTORS, key, &counters);
        UNROLL
        for (int i = 0; i < BATCH_VECTORS; i++) {
            _mm512_storeu_si512(out + VECTOR_BYTES * i, stream[i]);
        }
    }
    for (; length >= VECTOR_BYTES; out += VECTOR_BYTES, length -= VECTOR_BYTES) {
        encrypt_counters(stream, 1, key, &counters);
        _mm512_storeu_si512(out, stream[0]);
    }
    if (length > 0) {
        encrypt_counters(stream, 1, key, &counters);
        _mm512_mask_storeu_epi8(out, ((uint64_t)1 << length) - 1, stream[0]);
    }
}
