/* IGF-MGF1 and the blinding polynomial generation methods, with no secret branch or address.
 *
 * A set of indices is N bits in registers. A fixed number of words is read, each is offered to
 * every factor, and masks decide where it goes. */
#include "common/simd/avx2.h"

#include "sparse.h"

enum {
    BATCH_DIGESTS = 8,
    BATCH_WORDS = BATCH_DIGESTS * HASH_BYTES / IGF_WORD_BYTES,
    STEP = 8,          /* words */
    NO_INDEX = 0xFFFF, /* too large for any set */
    LIST_VECTORS = CEILING(D, 16),
};

/* One factor in the making. `seen` also has the indices that came after it was complete. */
typedef struct {
    __m256i seen[BIT_VECTORS], chosen[BIT_VECTORS], list[LIST_VECTORS];
    uint32_t count; /* of `seen` */
} factor;

/* Bits 256 v to 256 v + 255 of X^index. The shift gives zero for a count outside 0 to 31. */
static ALWAYS_INLINE __m256i monomial(__m256i index, int v) {
    const __m256i firsts = _mm256_add_epi32(_mm256_setr_epi32(0, 32, 64, 96, 128, 160, 192, 224),
                                            _mm256_set1_epi32(256 * v));
    return _mm256_sllv_epi32(_mm256_set1_epi32(1), _mm256_sub_epi32(index, firsts));
}

/* The indices of STEP words, with NO_INDEX for those that the generator skips. */
static ALWAYS_INLINE __m256i indices_of(const uint8_t *stream) {
    __m256i x;
    if (IGF_WORD_BYTES == 1) {
        x = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)stream));
    } else {
        const __m128i raw = _mm_loadu_si128((const __m128i *)stream);
        x = _mm256_cvtepu16_epi32(_mm_or_si128(_mm_slli_epi16(raw, 8), _mm_srli_epi16(raw, 8)));
    }
    x = _mm256_and_si256(x, _mm256_set1_epi32(IGF_MASK));
    const __m256i n = _mm256_set1_epi32(N);
    const __m256i skipped = _mm256_cmpgt_epi32(x, _mm256_set1_epi32(IGF_LIMIT - 1));
    /* The estimate of the quotient is at most one too small. */
    const __m256i quotient = _mm256_mulhi_epu16(x, _mm256_set1_epi32(65536 / N));
    x = lanes_sub(x, lanes_low(quotient, n));
    x = _mm256_min_epu16(x, lanes_sub(x, n));
    return _mm256_or_si256(x, _mm256_srli_epi32(skipped, 16));
}

/* Writes an index at a place of the list, if there is one. A skipped or repeated index leaves the
 * count as it was, so the next one overwrites it. */
static ALWAYS_INLINE void write_at(factor *f, uint32_t place, uint32_t index) {
    __m256i places = _mm256_setr_epi16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    for (size_t v = 0; v < LIST_VECTORS; v++) {
        const __m256i here = _mm256_cmpeq_epi16(places, _mm256_set1_epi16((int16_t)place));
        f->list[v] = _mm256_blendv_epi8(f->list[v], _mm256_set1_epi16((int16_t)index), here);
        places = lanes_add(places, _mm256_set1_epi16(16));
    }
}

/* Gives f the indices that it still needs, and strikes them out for the factors after it. */
static ALWAYS_INLINE void offer(factor *f, uint32_t indices[STEP], uint32_t weight, bool listed) {
    UNROLL
    for (size_t i = 0; i < STEP; i++) {
        const uint32_t hungry = ct_barrier(0 - ((f->count - weight) >> 31));
        const __m256i index = _mm256_set1_epi32((int)indices[i]);
        const __m256i wanted = _mm256_set1_epi32((int)hungry);
        __m256i fresh = _mm256_setzero_si256();
        UNROLL
        for (int v = 0; v < BIT_VECTORS; v++) {
            const __m256i bit = monomial(index, v);
            fresh = _mm256_or_si256(fresh, _mm256_andnot_si256(f->seen[v], bit));
            f->seen[v] = _mm256_or_si256(f->seen[v], bit);
            f->chosen[v] = _mm256_or_si256(f->chosen[v], _mm256_and_si256(bit, wanted));
        }
        if (listed) {
            write_at(f, f->count, indices[i]);
        }
        f->count += (uint32_t)!_mm256_testz_si256(fresh, fresh);
        indices[i] |= hungry & NO_INDEX;
    }
}

/* Reads at least `words` words. scheme.toml makes that too few with probability below 2^-k, and
 * only then does the time tell anything: more are read, so that the result is always right. */
static ALWAYS_INLINE void generate(bits *sets, uint16_t *lists, size_t factors, uint32_t weight,
                                   size_t words, const mgf1_seed *Z) {
    struct {
        factor f[FACTORS];
        uint32_t indices[STEP];
        uint8_t stream[BATCH_DIGESTS * HASH_BYTES];
    } s;
    ct_wipe(s.f, sizeof s.f);
    uint32_t counter = 0;
    size_t used = BATCH_WORDS;
    for (size_t read = 0; read < words || reveal(s.f[factors - 1].count < weight); read += STEP) {
        if (used == BATCH_WORDS) {
            mgf1(s.stream, sizeof s.stream, Z, counter);
            counter += BATCH_DIGESTS;
            used = 0;
        }
        _mm256_storeu_si256((__m256i *)s.indices, indices_of(s.stream + IGF_WORD_BYTES * used));
        used += STEP;
        /* Factor j cannot begin within the first j weight words. */
        for (size_t j = 0; j < factors && j * weight < read + STEP; j++) {
            offer(&s.f[j], s.indices, weight, lists != NULL);
        }
    }
    for (size_t j = 0; j < factors; j++) {
        memcpy(&sets[j], s.f[j].chosen, sizeof sets[j]);
        if (lists != NULL) {
            memcpy(lists + j * D, s.f[j].list, D * sizeof *lists);
        }
    }
    ct_wipe(&s, sizeof s);
}

void sparse_generate(sparse *r, uint16_t *indices, const mgf1_seed *Z) {
    if (indices == NULL) {
        generate(r->f, NULL, FACTORS, D, PARAM_WORDS_D, Z);
    } else {
        generate(r->f, indices, FACTORS, D, PARAM_WORDS_D, Z);
    }
}

void generate_g(bits *g, const mgf1_seed *Z) {
    generate(g, NULL, 1, DG, PARAM_WORDS_DG, Z);
}

bool sparse_from_indices(sparse *r, const uint16_t indices[FACTORS * D]) {
    uint32_t weight = 0;
    for (size_t j = 0; j < FACTORS; j++) {
        __m256i set[BIT_VECTORS] = {0};
        for (size_t i = j * D; i < (j + 1) * D; i++) {
            UNROLL
            for (int v = 0; v < BIT_VECTORS; v++) {
                set[v] = _mm256_or_si256(set[v], monomial(_mm256_set1_epi32(indices[i]), v));
            }
        }
        memcpy(&r->f[j], set, sizeof set);
        bits_trim(&r->f[j]);
        weight += bits_weight(&r->f[j]);
    }
    return weight == FACTORS * D; /* a repeated or too large index adds no bit */
}
