/* Connolly, Schwabe and Westerbaan, "X-Wing: general-purpose hybrid post-quantum KEM". The first
 * part is ML-KEM-768 (M), and the second X25519 (X). sk is a seed, which dec expands again. */
#include "common/keccak.h"
#include "hybrid.h"

enum { SEED = 32, EXPANDED = 96, POINT = 32, SECRET = 32 };

/* While a key is expanded, the parts take their coins from here. */
static _Thread_local struct {
    const uint8_t *coins;
    size_t drawn;
} expansion;

int hybrid_randombytes(uint8_t *out, size_t length) {
    if (expansion.coins == NULL) {
        return randombytes(out, length);
    }
    const size_t first = expansion.drawn;
    expansion.drawn += length;
    if (expansion.drawn > EXPANDED) { /* the expansion fails; a retry loop must still end */
        return randombytes(out, length);
    }
    memcpy(out, expansion.coins + first, length);
    return 0;
}

typedef struct {
    _Alignas(64) uint8_t M[FIRST_SK];
    _Alignas(64) uint8_t X[SECOND_SK];
} expanded_key;

static int expand(uint8_t *pk, expanded_key *key, const uint8_t *seed) {
    uint8_t coins[EXPANDED];
    keccak_run_one((keccak_job){
        .function = SHAKE256, .in = {{seed, SEED}}, .out = coins, .out_length = EXPANDED});
    expansion.coins = coins;
    expansion.drawn = 0;
    int status = first_keypair(pk, key->M);
    status |= second_keypair(pk + FIRST_PK, key->X);
    expansion.coins = NULL;
    ct_wipe(coins, EXPANDED);
    return expansion.drawn == EXPANDED ? status : -1;
}

/* The u-coordinates 0, 1, -1, those two again plus p, and the two of order 8. The draft gives them
 * the secret 0, where an X25519 plug-in returns an error. The point is public. */
static bool has_low_order(const uint8_t point[POINT]) {
    static const uint64_t ONES = UINT64_MAX;
    static const uint64_t LOW_ORDER[][4] = {
        {0},
        {1},
        {ONES - 19, ONES, ONES, ONES >> 1},
        {ONES - 18, ONES, ONES, ONES >> 1},
        {ONES - 17, ONES, ONES, ONES >> 1},
        {0xaeb8413b7c7aebe0, 0x6ac49ff1fae35616, 0xfdb1329ceb8d09da, 0x00b8495f16056286},
        {0x248c50a3bc959c5f, 0x5bef839c55b1d0b1, 0x868e1c58c45c4404, 0x57119fd0dd4e22d8},
    };
    uint64_t u[4];
    memcpy(u, point, POINT);
    u[3] &= ONES >> 1;
    for (size_t i = 0; i < sizeof LOW_ORDER / sizeof *LOW_ORDER; i++) {
        if (memcmp(u, LOW_ORDER[i], POINT) == 0) {
            return true;
        }
    }
    return false;
}

/* In the order in which they are hashed. */
typedef struct {
    uint8_t ss_M[SECRET];
    uint8_t ss_X[SECRET];
    uint8_t ct_X[POINT];
    uint8_t pk_X[POINT];
} combiner_input;

static void combine(uint8_t *ss, combiner_input *input, const uint8_t *ct, const uint8_t *pk) {
    static const uint8_t LABEL[] = {0x5c, 0x2e, 0x2f, 0x2f, 0x5e, 0x5c};
    memcpy(input->ct_X, ct + FIRST_CT, POINT);
    memcpy(input->pk_X, pk + FIRST_PK, POINT);
    keccak_run_one(
        (keccak_job){.function = SHA3_256,
                     .in = {{(const uint8_t *)input, sizeof *input}, {LABEL, sizeof LABEL}},
                     .out = ss,
                     .out_length = SECRET});
    ct_wipe(input, sizeof *input);
}

int hybrid_keypair(unsigned char *pk, unsigned char *sk) {
    expanded_key key;
    randombytes(sk, SEED);
    const int status = expand(pk, &key, sk);
    ct_wipe(&key, sizeof key);
    return status;
}

int hybrid_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk) {
    static const uint8_t BASE[POINT] = {9};
    combiner_input input = {0};
    int status = first_enc(ct, input.ss_M, pk);
    if (has_low_order(pk + FIRST_PK)) { /* ct_X does not depend on the point */
        status |= second_enc(ct + FIRST_CT, input.ss_X, BASE);
        memset(input.ss_X, 0, SECRET);
    } else {
        status |= second_enc(ct + FIRST_CT, input.ss_X, pk + FIRST_PK);
    }
    combine(ss, &input, ct, pk);
    return status;
}

/* ML-KEM's dec branches on the copy of pk in its key, and on the hash of that. */
static void declassify_public_parts(const expanded_key *key) {
    static const size_t PUBLIC[][2] = {FIRST_PUBLIC_IN_SK{0, 0}};
    for (size_t i = 0; PUBLIC[i][1] > 0; i++) {
        crypto_declassify(key->M + PUBLIC[i][0], PUBLIC[i][1]);
    }
}

int hybrid_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk) {
    _Alignas(64) uint8_t pk[CRYPTO_PUBLICKEYBYTES];
    expanded_key key;
    combiner_input input = {0};
    int status = expand(pk, &key, sk);
    if (status == 0) {
        declassify_public_parts(&key);
        status = first_dec(input.ss_M, ct, key.M);
        if (!has_low_order(ct + FIRST_CT)) {
            status |= second_dec(input.ss_X, ct + FIRST_CT, key.X);
        }
        combine(ss, &input, ct, pk);
    }
    ct_wipe(&key, sizeof key);
    return status;
}
