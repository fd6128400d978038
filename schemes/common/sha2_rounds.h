/* The functions, the initial value and the round of SHA-2 (FIPS 180-4), for both word sizes.
 * Define NAME, WORD and WORD_BITS first. WORD may be a vector of words. */
#include "common/compiler.h"
#include "common/sha2_constants.h"
#include "common/sha512_iv.h"

#if WORD_BITS == 32
#define ROUNDS 64
#define UPPER(constant) ((uint32_t)((constant) >> 32))
#define BIG_SIGMA0(x) BIG_SIGMA(x, 2, 13, 22)
#define BIG_SIGMA1(x) BIG_SIGMA(x, 6, 11, 25)
#define SIGMA0(x) SIGMA(x, 7, 18, 3)
#define SIGMA1(x) SIGMA(x, 17, 19, 10)
#else
#define ROUNDS 80
#define UPPER(constant) (constant)
#define BIG_SIGMA0(x) BIG_SIGMA(x, 28, 34, 39)
#define BIG_SIGMA1(x) BIG_SIGMA(x, 14, 18, 41)
#define SIGMA0(x) SIGMA(x, 1, 8, 7)
#define SIGMA1(x) SIGMA(x, 19, 61, 6)
#endif

#define ROTR(x, n) ((x) >> (n) | (x) << (WORD_BITS - (n)))
#define BIG_SIGMA(x, i, j, k) (ROTR(x, i) ^ ROTR(x, j) ^ ROTR(x, k))
#define SIGMA(x, i, j, k) (ROTR(x, i) ^ ROTR(x, j) ^ (x) >> (k))

enum { NAME(_words) = 8 };

static ALWAYS_INLINE void NAME(_start)(WORD hash[8]) {
    for (unsigned i = 0; i < 8; i++) {
        hash[i] = (WORD){0} + UPPER(SHA512_IV[i]);
    }
}

/* Round t. The working variables stay in place and their names move: a is v[-t mod 8]. */
static ALWAYS_INLINE void NAME(_round)(WORD v[8], unsigned t, WORD k_plus_w) {
    const WORD a = v[(0 - t) % 8], b = v[(1 - t) % 8], c = v[(2 - t) % 8];
    const WORD e = v[(4 - t) % 8], f = v[(5 - t) % 8], g = v[(6 - t) % 8];
    const WORD t1 = v[(7 - t) % 8] + k_plus_w + (g ^ (e & (f ^ g))) + BIG_SIGMA1(e);
    v[(3 - t) % 8] += t1;
    /* This form of Maj shares a ^ b with the next round, where it is b ^ c. */
    v[(7 - t) % 8] = t1 + (b ^ ((a ^ b) & (b ^ c))) + BIG_SIGMA0(a);
}
