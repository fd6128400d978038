/* MGF1 on eight counters at once, in a time that does not depend on the length of Z. */
#include "mgf1.h"

#include <immintrin.h>

#include "common/blocks.h"
#include "common/ct.h"

typedef uint32_t words __attribute__((vector_size(32)));

#define WORD words
#define WORD_BITS 32
#define SWAP_BYTES(x) (x) /* the blocks are put together as words */
#ifdef PARAM_HASH_SHA1
#define NAME(suffix) sha1_x8##suffix
#include "common/sha1_template.h"
#else
#define NAME(suffix) sha256_x8##suffix
#include "common/sha2_template.h"
#endif

enum { WAYS = 8, HASH_WORDS = HASH_BYTES / 4 };

typedef struct {
    words hash[HASH_WORDS], digest[HASH_WORDS], w[16];
    uint32_t stream[WAYS][HASH_WORDS];
} state;

static ALWAYS_INLINE words broadcast(uint32_t x) {
    return (words)_mm256_set1_epi32((int)x);
}

/* The part of x that falls in a word, when x starts `offset` bits after it. These shifts give zero
 * for a count that is negative or above 31. */
static ALWAYS_INLINE words place(words x, words offset) {
    return (words)_mm256_srlv_epi32((__m256i)x, (__m256i)offset) |
           (words)_mm256_sllv_epi32((__m256i)x, (__m256i)-offset);
}

/* Hashes as many blocks as the longest Z would take, and keeps the value after the true last. */
static void hash_counters(state *s, const mgf1_seed *Z, uint32_t first) {
    const words counters = first + (words){0, 1, 2, 3, 4, 5, 6, 7};
    const words length = broadcast(Z->length);
    const words last_block = (length + (Z_TRAILER_BYTES - 1)) >> 6;
    words offset = length << 3;
    NAME(_start)(s->hash);
    memset(s->digest, 0, sizeof s->digest);
    for (uint32_t block = 0; 64 * block < Z->longest + Z_TRAILER_BYTES; block++) {
        for (size_t t = 0; t < 16; t++, offset -= 32) {
            uint32_t word;
            memcpy(&word, Z->bytes + 64 * block + 4 * t, sizeof word);
            const words end_mark =
                (words)_mm256_srlv_epi32(_mm256_set1_epi32(INT32_MIN), (__m256i)(offset + 32));
            s->w[t] = broadcast(__builtin_bswap32(word)) | place(counters, offset) | end_mark;
        }
        const words is_last = (words)(last_block == block);
        s->w[15] |= is_last & (length + 4) << 3;
        NAME(_compress)(s->hash, s->w);
        for (size_t i = 0; i < HASH_WORDS; i++) {
            s->digest[i] |= is_last & s->hash[i];
        }
    }
}

void mgf1(uint8_t *out, size_t length, const mgf1_seed *Z, uint32_t counter) {
    state s;
    for (size_t done = 0; done < length; counter += WAYS) {
        hash_counters(&s, Z, counter);
        for (size_t way = 0; way < WAYS; way++) {
            for (size_t i = 0; i < HASH_WORDS; i++) {
                s.stream[way][i] = __builtin_bswap32(s.digest[i][way]);
            }
        }
        byte_span stream = {(const uint8_t *)s.stream, sizeof s.stream};
        done += take_bytes(out + done, length - done, &stream);
    }
    ct_wipe(&s, sizeof s);
}
