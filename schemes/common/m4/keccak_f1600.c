/* Keccak-f[1600] for a 32-bit CPU that can rotate an operand for free.
 *
 * A lane is held as two words, of its even and of its odd bits, so that rotating it rotates each
 * word (Bertoni et al., "Keccak implementation overview"). The rotations of rho are never carried
 * out: a word stays as it is, and whatever reads it applies the rotation that is pending. */
#include "common/keccak_f1600.h"

#include "common/compiler.h"
#include "common/keccak_constants.h"

typedef uint32_t __attribute__((may_alias)) word;

/* A round constant has only the bits 2^j - 1, of which the first is even and the others odd. */
#define ODD_BIT(c, j) ((uint32_t)((uint64_t)(c) >> ((2 << (j)) - 1) & 1) << ((1 << (j)) - 1))
#define ODD_BITS(c)                                                                                \
    (ODD_BIT(c, 0) | ODD_BIT(c, 1) | ODD_BIT(c, 2) | ODD_BIT(c, 3) | ODD_BIT(c, 4) | ODD_BIT(c, 5))
#define INTERLEAVED(c) {(c) & 1, ODD_BITS(c)}

static const uint32_t IOTA[24][2] = {KECCAK_ROUND_CONSTANTS(INTERLEAVED)};

/* Table 2 of FIPS 202, by x + 5y. */
static const uint8_t RHO[KECCAK_WORDS] = {0,  1,  62, 28, 27, 36, 44, 6,  55, 20, 3,  10, 43,
                                          25, 39, 41, 45, 15, 21, 8,  18, 2,  61, 56, 14};

static ALWAYS_INLINE uint32_t rotate(uint32_t x, int n) {
    return x << (n & 31) | x >> (-n & 31);
}

/* Hides how a value came about, or the compiler would merge rotations that are free apart. */
static ALWAYS_INLINE uint32_t settled(uint32_t x) {
    __asm__("" : "+r"(x));
    return x;
}

/* The lane that pi brings to this one. */
static ALWAYS_INLINE int source(int lane) {
    return (lane % 5 + 3 * (lane / 5)) % 5 + 5 * (lane % 5);
}

/* The rotation that a word of the state still lacks. */
static ALWAYS_INLINE int pending(int lane, int half) {
    return (RHO[source(lane)] + 1 - half) / 2;
}

static ALWAYS_INLINE uint32_t parity(const word *in, int x, int half) {
    uint32_t sum = in[2 * x + half];
    UNROLL
    for (int lane = x + 5; lane < KECCAK_WORDS; lane += 5) {
        sum = settled(sum ^ rotate(in[2 * lane + half], pending(lane, half) - pending(x, half)));
    }
    return settled(rotate(sum, pending(x, half)));
}

static ALWAYS_INLINE void half_row(word *out, const word *in, uint32_t d[5][2], int y, int half,
                                   const uint32_t iota[2]) {
    uint32_t b[5];
    UNROLL
    for (int x = 0; x < 5; x++) {
        const int from = source(x + 5 * y);
        const int side = half ^ (RHO[from] & 1);
        b[x] = settled(d[from % 5][side] ^ rotate(in[2 * from + side], pending(from, side)));
    }
    UNROLL
    for (int x = 0; x < 5; x++) {
        const int own = pending(x + 5 * y, half);
        const int next = pending((x + 1) % 5 + 5 * y, half);
        const int last = pending((x + 2) % 5 + 5 * y, half);
        const uint32_t t = settled(b[(x + 2) % 5] & ~rotate(b[(x + 1) % 5], next - last));
        out[2 * (x + 5 * y) + half] = b[x] ^ rotate(t, last - own) ^ (x + y == 0 ? iota[half] : 0);
    }
    __asm__ volatile("" : : : "memory"); /* keeps the rows apart, and so in registers */
}

static ALWAYS_INLINE void one_round(word *out, const word *in, const uint32_t iota[2]) {
    uint32_t c[5][2];
    uint32_t d[5][2];
    UNROLL
    for (int i = 0; i < 10; i++) {
        c[i / 2][i % 2] = parity(in, i / 2, i % 2);
    }
    UNROLL
    for (int x = 0; x < 5; x++) {
        d[x][0] = settled(c[(x + 4) % 5][0] ^ rotate(c[(x + 1) % 5][1], 1));
        d[x][1] = settled(c[(x + 4) % 5][1] ^ c[(x + 1) % 5][0]);
    }
    __asm__ volatile("" : : : "memory");
    UNROLL
    for (int i = 0; i < 10; i++) {
        half_row(out, in, d, i / 2, i % 2, iota);
    }
}

/* Exchanges, in a bit's address, the choice of word with the place of value `step`. Doing so for
 * the steps 16 down to 1 moves the even bits of a lane into its first word. */
static ALWAYS_INLINE void exchange(uint32_t lane[2], int step) {
    const uint32_t t = (lane[0] >> step ^ lane[1]) & UINT32_MAX / ((1U << step) + 1);
    lane[0] ^= t << step;
    lane[1] ^= t;
}

NEVER_INLINE void keccak_f1600(keccak_state *state) {
    word *a = (word *)state->words;
    UNROLL
    for (int i = 0; i < KECCAK_WORDS; i++) {
        uint32_t lane[2] = {a[2 * i], a[2 * i + 1]};
        UNROLL
        for (int step = 16; step > 0; step /= 2) {
            exchange(lane, step);
        }
        a[2 * i] = rotate(lane[0], -pending(i, 0));
        a[2 * i + 1] = rotate(lane[1], -pending(i, 1));
        __asm__ volatile("" : : : "memory");
    }
    for (int round = 0; round < 24; round += 2) {
        one_round(a + 2 * KECCAK_WORDS, a, IOTA[round]);
        one_round(a, a + 2 * KECCAK_WORDS, IOTA[round + 1]);
    }
    UNROLL
    for (int i = 0; i < KECCAK_WORDS; i++) {
        uint32_t lane[2] = {rotate(a[2 * i], pending(i, 0)), rotate(a[2 * i + 1], pending(i, 1))};
        UNROLL
        for (int step = 1; step <= 16; step *= 2) {
            exchange(lane, step);
        }
        a[2 * i] = lane[0];
        a[2 * i + 1] = lane[1];
        __asm__ volatile("" : : : "memory");
    }
}
