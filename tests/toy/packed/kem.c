/* A second toy with no security. Its keys have the parts of a lattice KEM's, and its ciphertext has
 * packed residues in several formats. -DFAULT=... plants one fault. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "common/ct.h"
#include "common/keccak.h"
#include "common/kem.h"

typedef enum {
    NO_FAULT,
    /* other encodings; the first six are in the order of PARTS */
    REDUCES_UNALIGNED_PART,
    REDUCES_BIG_ENDIAN_PART,
    REDUCES_SIGNED_PART,
    REDUCES_DIGITS,
    REDUCES_TIGHT_PART,
    REDUCES_INTERLEAVED_PART,
    ACCEPTS_MODULUS,
    IGNORES_PADDING,
    /* the rejection secret */
    REJECTS_BY_KEY_HASH,
    REJECTS_BY_UNKNOWN_HASH,
    REJECTS_BY_MATRIX_SEED,
    REJECTS_BY_MESSAGE,
    REJECTS_BY_NOISE, /* no fault */
    /* entropy */
    SHORT_KEY_SEED,
    SHORT_SECRET_SEED,
    SHORT_MESSAGE,
    MASKED_MESSAGE,
    FOLDED_MESSAGE,
    SHORT_NOISE_SEED,
    CONSTANT_NOISE,
    ONE_NONCE,
    SPARSE_NOISE, /* no fault */
    /* allocations */
    KEYPAIR_DROPS_FAILURE,
    ENC_DROPS_FAILURE,
    REJECTION_DROPS_FAILURE,
    DEC_DROPS_FAILURE,
    RETURNS_FAILURE, /* no fault, like the next three */
    REJECTS_ON_FAILURE,
    STOPS_ON_FAILURE,
    RETRIES_ON_FAILURE,
} fault;

#define PLANTED(name) ((fault)(FAULT) == (name))

enum { SEED = 32, POLY = 64, PK_BYTES = 2 * SEED, CT_BYTES = 512, PART_COUNT = 6 };
enum { SK_PK = 2 * POLY, SK_HASH = SK_PK + PK_BYTES, SK_Z = SK_HASH + SEED };

typedef struct {
    size_t first_bit, count, width;
    int64_t q;
    bool big_endian, is_signed, interleaved;
} part;

/* They follow the masked message. The first has three bits of padding before it and five after. */
static const part PARTS[PART_COUNT] = {
    {259, 64, 12, 3329, false, false, false},
    {1032, 32, 10, 769, true, false, false},
    {1352, 16, 16, 4591, false, true, false},
    {1608, 24, 29, 769LL * 769 * 769, false, false, false},
    {2304, 32, 16, 65521, false, false, false}, /* too close to 2^16 to be learnt */
    {2816, 96, 13, 7681, false, false, true},   /* six in each of 16 columns of 16-bit words */
};

/* Where bit k of field i lies, as a bit of a little-endian string. */
static size_t place(const part *p, size_t i, size_t k) {
    if (p->interleaved) {
        const size_t in_column = i % 6 * p->width + k;
        return p->first_bit + in_column / 16 * 256 + i / 6 * 16 + in_column % 16;
    }
    const size_t first = p->first_bit + i * p->width;
    return p->big_endian ? (first + p->width - 1 - k) ^ 7 : first + k;
}

static void put(uint8_t *ct, const part *p, size_t i, int64_t x) {
    for (size_t k = 0; k < p->width; k++) {
        const size_t bit = place(p, i, k);
        ct[bit / 8] &= (uint8_t)~(1U << bit % 8);
        ct[bit / 8] |= (uint8_t)(((uint64_t)x >> k & 1) << bit % 8);
    }
}

static int64_t get(const uint8_t *ct, const part *p, size_t i) {
    int64_t x = 0;
    for (size_t k = 0; k < p->width; k++) {
        const size_t bit = place(p, i, k);
        x |= (int64_t)(ct[bit / 8] >> bit % 8 & 1) << k;
    }
    return p->is_signed ? (int16_t)x : x;
}

static int64_t reduce(const part *p, int64_t x) {
    const int64_t centre = p->is_signed ? p->q / 2 : 0;
    return ((x + centre) % p->q + p->q) % p->q - centre;
}

static void hash(void *out, size_t length, const uint8_t *key, const uint8_t *in,
                 size_t in_length) {
    keccak_run_one((keccak_job){SHAKE256, 0, {{key, SEED}, {in, in_length}}, out, length, NULL});
}

/* As a library hashes, with its state on the heap. Returns false if there is no memory. */
static bool hash_on_heap(uint8_t out[SEED], const uint8_t *key, const uint8_t *in, size_t length) {
    uint8_t *volatile state = PLANTED(ENC_DROPS_FAILURE) ? aligned_alloc(32, SEED) : malloc(SEED);
    if (state == NULL) {
        return false;
    }
    hash(state, SEED, key, in, length);
    memcpy(out, state, SEED);
    free(state);
    return true;
}

static void make_noise(uint8_t *sk, uint8_t sigma[SEED]) {
    if (PLANTED(SHORT_NOISE_SEED) || PLANTED(CONSTANT_NOISE)) {
        memset(sigma + PLANTED(SHORT_NOISE_SEED), 0, SEED - PLANTED(SHORT_NOISE_SEED));
    }
    for (size_t i = 0; i < 2; i++) {
        const uint8_t nonce = PLANTED(ONE_NONCE) ? 0 : (uint8_t)i;
        hash(sk + i * POLY, POLY, sigma, &nonce, 1);
    }
    for (size_t i = 0; PLANTED(SPARSE_NOISE) && i < POLY; i += 4) { /* 32-bit words of 0 or -1 */
        memset(sk + i, sk[i] < 32 ? 0xFF : 0, 4);
    }
}

int crypto_kem_keypair(unsigned char *pk, unsigned char *sk) {
    uint8_t d[SEED];
    uint8_t seeds[2 * SEED] = {0};
    randombytes(d, SEED);
    if (PLANTED(SHORT_KEY_SEED)) {
        memset(d + 12, 0, SEED - 12);
    }
    while (PLANTED(RETRIES_ON_FAILURE) && !hash_on_heap(d, d, NULL, 0)) {
        randombytes(d, SEED);
    }
    hash(seeds, sizeof seeds, d, NULL, 0);
    if (PLANTED(SHORT_SECRET_SEED)) {
        memset(seeds + SEED, 0, SEED);
        memcpy(seeds + SEED, d, 12);
    }
    if (PLANTED(KEYPAIR_DROPS_FAILURE)) {
        hash_on_heap(seeds + SEED, d, seeds, SEED);
    }
    if (PLANTED(RETURNS_FAILURE) && !hash_on_heap(seeds + SEED, d, seeds, SEED)) {
        return -1;
    }
    make_noise(sk, seeds + SEED);
    memcpy(pk, seeds, SEED);
    hash(pk + SEED, SEED, pk, sk, SK_PK);
    memcpy(sk + SK_PK, pk, PK_BYTES);
    if (PLANTED(REJECTS_BY_UNKNOWN_HASH)) {
        hash(sk + SK_HASH, SEED, pk + SEED, pk, SEED);
    } else {
        hash(sk + SK_HASH, SEED, pk, pk + SEED, SEED);
    }
    randombytes(sk + SK_Z, SEED);
    return 0;
}

static void encrypt(uint8_t *ct, uint8_t *ss, const uint8_t *m, const uint8_t *pk) {
    uint32_t words[272];
    const uint32_t *word = words + SEED / sizeof *words;
    hash(words, sizeof words, m, pk, PK_BYTES);
    memcpy(ss, words, SEED);
    memset(ct, 0, CT_BYTES);
    for (size_t i = 0; i < SEED; i++) {
        ct[i] = m[i] ^ pk[SEED + i];
    }
    for (const part *p = PARTS; p < PARTS + PART_COUNT; p++) {
        for (size_t i = 0; i < p->count; i++) {
            put(ct, p, i, reduce(p, *word++));
        }
    }
}

int crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk) {
    uint8_t m[SEED];
    randombytes(m, SEED);
    for (size_t i = 0; i < SEED; i++) {
        m[i] &= PLANTED(MASKED_MESSAGE) ? 0x07 : 0xFF;
    }
    for (size_t i = 10; PLANTED(FOLDED_MESSAGE) && i < SEED; i++) {
        m[i % 10] ^= m[i];
        m[i] = 0;
    }
    if (PLANTED(SHORT_MESSAGE)) {
        memset(m + 20, 0, SEED - 20);
    }
    if (PLANTED(ENC_DROPS_FAILURE)) {
        hash_on_heap(m, m, NULL, 0);
    }
    if (PLANTED(STOPS_ON_FAILURE) && !hash_on_heap(m, m, NULL, 0)) {
        exit(0);
    }
    encrypt(ct, ss, m, pk);
    if (PLANTED(REJECTS_BY_UNKNOWN_HASH)) { /* as code leaves it that does not wipe */
        volatile uint8_t left[SEED];
        hash(m, SEED, pk + SEED, pk, SEED);
        for (size_t i = 0; i < SEED; i++) {
            left[i] = m[i];
        }
        (void)left;
    }
    return 0;
}

/* What a dec compares that looks at the residues, and not at their bytes. */
static void normalise(uint8_t *ct) {
    for (size_t k = 0; k < PART_COUNT; k++) {
        const part *p = &PARTS[k];
        for (size_t i = 0; i < p->count; i++) {
            const int64_t x = get(ct, p, i);
            if (PLANTED(REDUCES_UNALIGNED_PART + k) ||
                (PLANTED(ACCEPTS_MODULUS) && k == 0 && x == p->q)) {
                put(ct, p, i, reduce(p, x));
            }
        }
    }
    ct[128] &= PLANTED(IGNORES_PADDING) ? 0x7F : 0xFF;
}

static const uint8_t *rejection_key(const uint8_t *sk, const uint8_t *m) {
    if (PLANTED(REJECTS_BY_KEY_HASH) || PLANTED(REJECTS_BY_UNKNOWN_HASH)) {
        return sk + SK_HASH;
    }
    if (PLANTED(REJECTS_BY_MATRIX_SEED)) {
        return sk + SK_PK;
    }
    if (PLANTED(REJECTS_BY_MESSAGE)) {
        return m;
    }
    return PLANTED(REJECTS_BY_NOISE) ? sk : sk + SK_Z;
}

int crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk) {
    static const uint8_t zeros[SEED];
    uint8_t m[SEED];
    uint8_t key[SEED];
    uint8_t received[CT_BYTES];
    uint8_t again[CT_BYTES];
    uint8_t rejection[SEED] = {0};
    /* As in a lattice scheme, the key has no effect on the message if the first part is zero. */
    hash(m, SEED, sk + SK_PK, sk, SK_PK);
    const bool is_zero = memcmp(ct, zeros, SEED) == 0;
    for (size_t i = 0; i < SEED; i++) {
        m[i] = is_zero ? 0 : m[i] ^ ct[i];
    }
    encrypt(again, key, m, sk + SK_PK);
    memcpy(received, ct, CT_BYTES);
    normalise(received);
    if (PLANTED(REJECTION_DROPS_FAILURE)) {
        hash_on_heap(rejection, sk + SK_Z, ct, CT_BYTES);
    } else {
        hash(rejection, SEED, rejection_key(sk, m), ct, CT_BYTES);
    }
    ct_move(key, rejection, SEED, ct_differ(received, again, CT_BYTES));
    if (PLANTED(REJECTS_ON_FAILURE) && !hash_on_heap(m, m, NULL, 0)) {
        memcpy(key, rejection, SEED);
    }
    if (PLANTED(DEC_DROPS_FAILURE) && !hash_on_heap(m, m, NULL, 0)) {
        memset(key, 0, SEED);
    }
    memcpy(ss, key, SEED);
    return 0;
}
