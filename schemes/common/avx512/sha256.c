/* SHA-256 with the SHA extensions. */
#include <immintrin.h>

#include "common/sha2.h"

#define NAME(suffix) sha256##suffix
#define WORD uint32_t
#define WORD_BITS 32
#define SWAP_BYTES __builtin_bswap32
#include "common/sha2_rounds.h"

static ALWAYS_INLINE __m128i four_constants(int t) {
    return _mm_setr_epi32((int)UPPER(SHA2_K[t]), (int)UPPER(SHA2_K[t + 1]),
                          (int)UPPER(SHA2_K[t + 2]), (int)UPPER(SHA2_K[t + 3]));
}

static ALWAYS_INLINE __m128i reverse_words(__m128i x) {
    return _mm_shuffle_epi32(x, _MM_SHUFFLE(0, 1, 2, 3));
}

/* As the instructions have it, a vector's name lists its working variables from the top down. */
static NEVER_INLINE void sha256_compress(uint32_t hash[restrict 8], uint32_t block[restrict 16]) {
    /* They have no VEX form, and so are slow on Intel while the upper bits are in use. */
    _mm256_zeroupper();
    const __m128i big_endian = _mm_setr_epi32(0x00010203, 0x04050607, 0x08090A0B, 0x0C0D0E0F);
    __m128i *const halves = (__m128i *)hash;
    const __m128i dcba = _mm_loadu_si128(halves), hgfe = _mm_loadu_si128(halves + 1);
    __m128i abef = reverse_words(_mm_unpacklo_epi64(dcba, hgfe));
    __m128i cdgh = reverse_words(_mm_unpackhi_epi64(dcba, hgfe));
    __m128i w[4]; /* the last 16 words of the message schedule */
    UNROLL
    for (int i = 0; i < ROUNDS / 4; i++) {
        if (i < 4) {
            w[i] = _mm_shuffle_epi8(_mm_loadu_si128((const __m128i *)block + i), big_endian);
        } else {
            const __m128i seven_back = _mm_alignr_epi8(w[(i - 1) & 3], w[(i - 2) & 3], 4);
            const __m128i oldest = _mm_sha256msg1_epu32(w[i & 3], w[(i - 3) & 3]);
            w[i & 3] = _mm_sha256msg2_epu32(_mm_add_epi32(oldest, seven_back), w[(i - 1) & 3]);
        }
        /* Two rounds turn abef into cdgh, so the names are right again after four. */
        const __m128i k_plus_w = _mm_add_epi32(w[i & 3], four_constants(4 * i));
        cdgh = _mm_sha256rnds2_epu32(cdgh, abef, k_plus_w);
        abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_bsrli_si128(k_plus_w, 8));
    }
    const __m128i feba = reverse_words(abef), hgdc = reverse_words(cdgh);
    _mm_storeu_si128(halves, _mm_add_epi32(dcba, _mm_unpacklo_epi64(feba, hgdc)));
    _mm_storeu_si128(halves + 1, _mm_add_epi32(hgfe, _mm_unpackhi_epi64(feba, hgdc)));
}

#include "common/sha_padding.h"
