/* AES-256 with Arm's AES instructions. aese adds the round key first, and aesmc mixes the columns.
 */
#include "common/aes.h"

#include <arm_neon.h>

#include "common/blocks.h"
#include "common/compiler.h"
#include "common/ct.h"

/* Enough to hide the latency of a round on four pipes. */
enum { BLOCKS = 8, BATCH_BYTES = 16 * BLOCKS };

/* Each word becomes the sum of the words up to it. */
static ALWAYS_INLINE uint8x16_t aes_running_sum(uint8x16_t words) {
    words ^= vextq_u8(vdupq_n_u8(0), words, 12);
    return words ^ vextq_u8(vdupq_n_u8(0), words, 8);
}

/* ShiftRows does nothing to four equal columns, so aese with a key of zero serves as SubWord. */
void aes256_expand(aes256_key *expanded, const uint8_t key[32]) {
    const uint8x16_t last_word = (uint8x16_t)vdupq_n_u32(0x0F0E0D0C);
    const uint8x16_t rot_word = (uint8x16_t)vdupq_n_u32(0x0C0F0E0D);
    uint8x16_t older = vld1q_u8(key);
    uint8x16_t newer = vld1q_u8(key + 16);
    vst1q_u8(expanded->bytes[0], older);
    vst1q_u8(expanded->bytes[1], newer);
    UNROLL
    for (int round = 2; round <= AES256_ROUNDS; round++) {
        const uint8x16_t word = vqtbl1q_u8(newer, round % 2 ? last_word : rot_word);
        const uint8x16_t rcon = (uint8x16_t)vdupq_n_u32(round % 2 ? 0 : 1U << (round / 2 - 1));
        const uint8x16_t next = vaeseq_u8(word, vdupq_n_u8(0)) ^ (aes_running_sum(older) ^ rcon);
        vst1q_u8(expanded->bytes[round], next);
        older = newer;
        newer = next;
    }
}

/* Writes BATCH_BYTES of key stream, and returns the next counter. That is a block with the bytes of
 * each word reversed, so that its last word counts natively. */
static NEVER_INLINE uint32x4_t aes256_ctr_x8(uint8_t *out, const aes256_key *key,
                                             uint32x4_t counter) {
    const uint32x4_t one = {0, 0, 0, 1};
    uint8x16_t state[BLOCKS];
    UNROLL
    for (int i = 0; i < BLOCKS; i++) {
        state[i] = vrev32q_u8((uint8x16_t)counter);
        counter += one;
    }
    UNROLL
    for (int round = 0; round < AES256_ROUNDS - 1; round++) {
        const uint8x16_t round_key = vld1q_u8(key->bytes[round]);
        UNROLL
        for (int i = 0; i < BLOCKS; i++) {
            /* Cores fuse the two only if they are adjacent and write the same register. */
            __asm__ volatile("aese %0.16b, %1.16b\n\taesmc %0.16b, %0.16b"
                             : "+w"(state[i])
                             : "w"(round_key));
        }
    }
    const uint8x16_t last_but_one = vld1q_u8(key->bytes[AES256_ROUNDS - 1]);
    const uint8x16_t last = vld1q_u8(key->bytes[AES256_ROUNDS]);
    UNROLL
    for (int i = 0; i < BLOCKS; i++) {
        vst1q_u8(out + 16 * i, vaeseq_u8(state[i], last_but_one) ^ last);
    }
    return counter;
}

void aes256_ctr(uint8_t *out, size_t length, const aes256_key *key, const uint8_t iv[16]) {
    uint32x4_t counter = (uint32x4_t)vrev32q_u8(vld1q_u8(iv));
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
