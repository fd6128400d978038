/* vpdpwssd takes a tile of 8 rows and 4 columns at once, and vpdpbusd, on bytes, one of 8 by 8. A
 * row has 64 bits, in which it keeps two sums of 32, and the entries of v are broadcast by a plain
 * load. Tiles on the same antidiagonal share their entries of h. Those are shuffled out of a
 * register, because nearly every unaligned load would cross a cache line.
 *
 * The last level of Karatsuba's method is here too, where its sums stay in registers. It splits
 * between two tiles, so the second block may be the smaller. */
#include "common/simd/avx512.h"

#include "avx512/permute.h"
#include "multiply.h"
#include "vector.h"

enum {
    TILE_ROWS = 8,
    FIRST = ROUND_UP(BASE / 2, TILE_ROWS), /* the sizes of the blocks */
    SECOND = BASE - FIRST,
    TILES = BASE / TILE_ROWS, /* in a column */
    LOAD_STRIDE = 24,         /* tiles that start within it end within the vector */
};

_Static_assert(BASE % TILE_ROWS == 0 && FIRST <= 2 * SECOND, "the blocks must lie within h");

typedef enum { WORDS, LOW_BYTES, SMALL_BYTES } entry_kind;

/* With H0, H1 and H2 the blocks of h:  H1 (v0 + v1),  (H0 - H1) v0  and  (H2 - H1) v1. */
typedef enum { SHARED, UPPER, LOWER } term;

/* Not intrinsics: clang splits those in two, and gcc reorders them and copies their sums. */
static ALWAYS_INLINE __m512i add_products(__m512i sum, __m512i h, __m512i v, entry_kind kind) {
    if (kind == WORDS) {
        __asm__ volatile("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(h), "v"(v));
    } else {
        __asm__ volatile("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(h), "v"(v));
    }
    return sum;
}

/* Antidiagonals of a term's matrix. vpdpbusd reads them as unsigned, so small ones get 128 more. */
static ALWAYS_INLINE __m512i antidiagonals(const uint16_t *h, term t, entry_kind kind) {
    vec x = vec_load(h + FIRST);
    if (t != SHARED) {
        x = vec_load(t == UPPER ? h : h + 2 * FIRST) - x;
    }
    return (__m512i)(kind == SMALL_BYTES ? x + 128 : x);
}

static ALWAYS_INLINE __m512i tile(__m512i entries, int first, entry_kind kind) {
    if (kind == WORDS) {
        return permute_words(entries, (word_index() >> 2) + (word_index() & 3) + (uint16_t)first);
    }
    const byte_vector sources = (byte_index() >> 3) + (byte_index() & 7) + (uint8_t)first;
    return _mm512_permutexvar_epi8((__m512i)(sources * 2), entries);
}

/* The 64 bits from entry i on, for every row. */
static ALWAYS_INLINE __m512i broadcast(const void *v, int i, entry_kind kind) {
    int64_t entries;
    memcpy(&entries, (const uint8_t *)v + (kind == WORDS ? 2 * i : i), sizeof entries);
    return _mm512_set1_epi64(entries);
}

/* The entries of a term's vector. */
static ALWAYS_INLINE __m512i factors(const void *v, int column, term t, entry_kind kind) {
    const __m512i x = broadcast(v, t == LOWER ? FIRST + column : column, kind);
    if (t != SHARED || column >= SECOND) {
        return x;
    }
    const __m512i y = broadcast(v, FIRST + column, kind);
    return kind == WORDS ? _mm512_add_epi16(x, y) : _mm512_add_epi8(x, y);
}

/* Adds a term to its rows. Tiles of words meet the same entries of h only in every other column, so
 * the even columns go first, which halves the registers in use. */
static ALWAYS_INLINE void add_term(__m512i *sums, const uint16_t *h, const void *v, term t,
                                   entry_kind kind) {
    const int size = t == LOWER ? SECOND : FIRST;
    const int tiles = size / TILE_ROWS;
    __m512i loaded[CEILING(2 * FIRST, LOAD_STRIDE)];
    __m512i columns[TILES];
    __asm__ volatile("" : "+r"(h), "+r"(v)); /* to keep the last term's loads would need spills */
    UNROLL
    for (int offset = 0; offset < TILE_ROWS; offset += kind == WORDS ? 4 : 8) {
        UNROLL
        for (int diagonal = 0; diagonal < 2 * tiles - 1; diagonal++) {
            const int at = TILE_ROWS * diagonal + offset;
            if (at % LOAD_STRIDE == 0) {
                loaded[at / LOAD_STRIDE] = antidiagonals(h + at, t, kind);
            }
            if (diagonal < tiles) {
                columns[diagonal] = factors(v, at, t, kind);
            }
            const __m512i entries = tile(loaded[at / LOAD_STRIDE], at % LOAD_STRIDE, kind);
            UNROLL
            for (int row = 0; row < tiles; row++) {
                if (0 <= diagonal - row && diagonal - row < tiles) {
                    sums[row] = add_products(sums[row], entries, columns[diagonal - row], kind);
                }
            }
        }
    }
}

/* What the 128 in every small entry adds to a row, from these columns. */
static ALWAYS_INLINE __m512i surplus(const void *v, int first, int end) {
    __m512i sum = _mm512_setzero_si512();
    UNROLL
    for (int column = first; column < end; column += TILE_ROWS) {
        sum = _mm512_dpbusd_epi32(sum, _mm512_set1_epi8(-128), broadcast(v, column, SMALL_BYTES));
    }
    return sum;
}

/* The low halves of a's sums, and those of b's in the high halves. */
static ALWAYS_INLINE __m512 interleaved(__m512i a, __m512i b) {
    const __m512i sources = (__m512i)(byte_index() & 13);
    return (__m512)_mm512_mask_shuffle_epi8(a, 0xCCCCCCCCCCCCCCCC, b, sources);
}

/* The 32 rows of four tiles. */
static ALWAYS_INLINE vec rows(const __m512i sums[4]) {
    const __m512 first = interleaved(sums[0], sums[1]);
    const __m512 second = interleaved(sums[2], sums[3]);
    const __m512i totals = lanes_add((__m512i)_mm512_shuffle_ps(first, second, 0x88),
                                     (__m512i)_mm512_shuffle_ps(first, second, 0xDD));
    const word_vector i = word_index();
    return (vec)permute_words(totals, (i & 6) * 4 + (i >> 4) * 4 + (i & 1) * 2 + (i >> 3 & 1));
}

/* v holds words or bytes, and may lie in r. */
static ALWAYS_INLINE void product(uint16_t *r, const uint16_t *h, const void *v, entry_kind kind) {
    __m512i sums[ROUND_UP(TILES, 4)] = {0};
    __m512i *lower = sums + FIRST / TILE_ROWS;
    add_term(sums, h, v, SHARED, kind);
    UNROLL
    for (int row = 0; row < SECOND / TILE_ROWS; row++) {
        lower[row] = sums[row];
    }
    add_term(sums, h, v, UPPER, kind);
    add_term(lower, h, v, LOWER, kind);
    if (kind == SMALL_BYTES) {
        const __m512i from_v0 = surplus(v, 0, FIRST);
        const __m512i from_v1 = surplus(v, FIRST, BASE);
        const __m512i shared = _mm512_add_epi32(from_v0, from_v1);
        UNROLL
        for (int row = 0; row < TILES; row++) {
            const __m512i in_row = _mm512_add_epi32(shared, sums + row < lower ? from_v0 : from_v1);
            sums[row] = _mm512_sub_epi32(sums[row], in_row);
        }
    }
    UNROLL
    for (int row = 0; row < TILES; row += 4) {
        vec_store(r + TILE_ROWS * row, rows(sums + row));
    }
}

/* The low bytes of v, in the place of the result. */
static ALWAYS_INLINE const void *narrowed(uint16_t *r, const uint16_t *v) {
    UNROLL
    for (int i = 0; i < BASE; i += WIDTH) {
        const __m512i bytes =
            _mm512_permutexvar_epi8((__m512i)(byte_index() * 2), (__m512i)vec_load(v + i));
        _mm256_storeu_si256((__m256i *)(r + i / 2), _mm512_castsi512_si256(bytes));
    }
    __asm__ volatile("" : : "r"(r) : "memory"); /* a broadcast from memory needs no vector unit */
    return r;
}

void hankel_base(uint16_t r[restrict ROOM(BASE)], const uint16_t *h, const uint16_t *v) {
    product(r, h, v, WORDS);
}

void hankel_low(uint16_t r[restrict ROOM(BASE)], const uint16_t *h, const uint16_t *v) {
    product(r, h, narrowed(r, v), LOW_BYTES);
}

void hankel_small(uint16_t r[restrict ROOM(BASE)], const uint16_t *h, const uint16_t *v) {
    product(r, h, narrowed(r, v), SMALL_BYTES);
}
