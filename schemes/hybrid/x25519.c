/* X25519 (RFC 7748) as a KEM, in portable C. sk is the scalar and then pk. */
#include <string.h>

#include "common/compiler.h"
#include "common/ct.h"
#include "common/kem.h"

/* An element modulo p = 2^255 - 19 has limbs of 51 bits, or of 26 and 25 bits in turn. */
#ifdef __SIZEOF_INT128__
enum { LIMBS = 5 };
typedef int64_t limb;
__extension__ typedef __int128 wide;
#else
enum { LIMBS = 10 };
typedef int32_t limb;
typedef int64_t wide;
#endif

enum { BYTES = 32, BITS = 255, FOLD = 19, A24 = 121665 };

typedef struct {
    limb of[LIMBS];
} element;

/* Limb i has the weight 2^start(i). */
static ALWAYS_INLINE int start(int i) {
    return (BITS * i + LIMBS - 1) / LIMBS;
}

static ALWAYS_INLINE int width(int i) {
    return start(i + 1) - start(i);
}

/* Leaves each limb within its width, and returns what is carried out of the last. */
static ALWAYS_INLINE wide carry(wide t[LIMBS]) {
    wide carried = 0;
    UNROLL
    for (int i = 0; i < LIMBS; i++) {
        const wide sum = t[i] + carried;
        carried = sum >> width(i);
        t[i] = sum & (((wide)1 << width(i)) - 1);
    }
    return carried;
}

/* Each limb of the result is within its width, but for a small carry into the second. */
static ALWAYS_INLINE element reduce(wide t[LIMBS]) {
    const wide carried = carry(t);
    t[0] += FOLD * carried;
    t[1] += t[0] >> width(0);
    t[0] &= ((wide)1 << width(0)) - 1;
    element r;
    UNROLL
    for (int i = 0; i < LIMBS; i++) {
        r.of[i] = (limb)t[i];
    }
    return r;
}

/* a + sign * b, without a carry. */
static ALWAYS_INLINE element add(element a, int sign, element b) {
    UNROLL
    for (int i = 0; i < LIMBS; i++) {
        a.of[i] += sign * b.of[i];
    }
    return a;
}

/* Each operand is at most the sum of two reduced elements. With ten limbs, a column is then below
 * 125 * 2^54; with five, below 77 * 2^104. */
static element multiply(element a, element b) {
    wide low[LIMBS] = {0};
    wide high[LIMBS] = {0};
    UNROLL
    for (int i = 0; i < LIMBS; i++) {
        UNROLL
        for (int j = 0; j < LIMBS; j++) {
            const limb scaled = a.of[i] * (1 << (start(i) + start(j) - start(i + j)));
            wide *columns = i + j < LIMBS ? low : high;
            columns[(i + j) % LIMBS] += (wide)scaled * b.of[j];
        }
    }
    UNROLL
    for (int i = 0; i < LIMBS; i++) {
        low[i] += FOLD * high[i];
    }
    return reduce(low);
}

static element square(element a) {
    return multiply(a, a);
}

/* z^(p - 2). That exponent is 250 ones and then 01011; the ones are taken five at a time. */
static element invert(element z) {
    element z31 = z;
    for (int i = 0; i < 4; i++) {
        z31 = multiply(square(z31), z);
    }
    element r = z31;
    for (int ones = 6; ones <= 250; ones++) {
        r = square(r);
        if (ones % 5 == 0) {
            r = multiply(r, z31);
        }
    }
    for (int bit = 4; bit >= 0; bit--) {
        r = square(r);
        if (0x0B >> bit & 1) {
            r = multiply(r, z);
        }
    }
    return r;
}

static void swap_if(uint32_t bit, element *a, element *b) {
    const limb mask = -(limb)ct_barrier(bit);
    UNROLL
    for (int i = 0; i < LIMBS; i++) {
        const limb difference = mask & (a->of[i] ^ b->of[i]);
        a->of[i] ^= difference;
        b->of[i] ^= difference;
    }
}

/* The top bit is ignored. */
static element decode(const uint8_t bytes[BYTES]) {
    element r = {{0}};
    UNROLL
    for (int i = 0; i < LIMBS; i++) {
        for (int bit = start(i); bit < start(i + 1); bit++) {
            r.of[i] |= (limb)(bytes[bit / 8] >> bit % 8 & 1) << (bit - start(i));
        }
    }
    return r;
}

/* A reduced a lies between -p and 2p, so the first fold brings it into [0, 2^255). Then 19 is
 * added, which carries out exactly if it is p or more, and is taken off again otherwise. */
static void encode(uint8_t bytes[BYTES], element a) {
    wide t[LIMBS];
    for (int i = 0; i < LIMBS; i++) {
        t[i] = a.of[i];
    }
    const wide carried = carry(t);
    t[0] += FOLD * carried + FOLD;
    const wide was_large = carry(t);
    t[0] += FOLD * was_large - FOLD;
    carry(t);
    memset(bytes, 0, BYTES);
    UNROLL
    for (int i = 0; i < LIMBS; i++) {
        for (int bit = start(i); bit < start(i + 1); bit++) {
            bytes[bit / 8] |= (uint8_t)(((limb)t[i] >> (bit - start(i)) & 1) << bit % 8);
        }
    }
}

/* The ladder of RFC 7748, section 5, with its names. The output may overlap the inputs. */
static void x25519(uint8_t out[BYTES], const uint8_t scalar[BYTES], const uint8_t point[BYTES]) {
    uint8_t k[BYTES];
    memcpy(k, scalar, BYTES);
    k[0] &= 248;
    k[BYTES - 1] |= 64;
    const element x1 = decode(point);
    element x2 = {{1}}, z2 = {{0}}, x3 = x1, z3 = {{1}};
    uint32_t swap = 0;
    for (int t = BITS - 1; t >= 0; t--) {
        const uint32_t k_t = k[t / 8] >> t % 8 & 1;
        swap_if(swap ^ k_t, &x2, &x3);
        swap_if(swap ^ k_t, &z2, &z3);
        swap = k_t;
        const element A = add(x2, 1, z2), B = add(x2, -1, z2);
        const element AA = square(A), BB = square(B), E = add(AA, -1, BB);
        const element DA = multiply(add(x3, -1, z3), A), CB = multiply(add(x3, 1, z3), B);
        x3 = square(add(DA, 1, CB));
        z3 = multiply(x1, square(add(DA, -1, CB)));
        x2 = multiply(AA, BB);
        z2 = multiply(E, add(AA, 1, multiply(E, (element){{A24}})));
    }
    /* The last bit of k is 0, so no swap is left. */
    encode(out, multiply(x2, invert(z2)));
    ct_wipe(k, BYTES);
}

static const uint8_t BASE[BYTES] = {9};

/* The result is zero exactly for the points of low order, whatever the scalar. */
static int agree(uint8_t *ss, const uint8_t *scalar, const uint8_t *point) {
    static const uint8_t zero[BYTES];
    x25519(ss, scalar, point);
    uint8_t is_nonzero = ct_differ(ss, zero, BYTES);
    crypto_declassify(&is_nonzero, sizeof is_nonzero);
    return is_nonzero ? 0 : -1;
}

int crypto_kem_keypair(unsigned char *pk, unsigned char *sk) {
    randombytes(sk, BYTES);
    x25519(pk, sk, BASE);
    memcpy(sk + BYTES, pk, BYTES);
    return 0;
}

int crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk) {
    uint8_t scalar[BYTES];
    randombytes(scalar, BYTES);
    x25519(ct, scalar, BASE);
    const int status = agree(ss, scalar, pk);
    ct_wipe(scalar, BYTES);
    return status;
}

int crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk) {
    return agree(ss, sk, ct);
}
