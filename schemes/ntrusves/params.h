/* The parameters of scheme.toml, and the sizes that follow. */
#ifndef NTRUSVES_PARAMS_H
#define NTRUSVES_PARAMS_H

#define CEILING(x, unit) (((x) + (unit) - 1) / (unit))

enum {
    N = PARAM_N,
    Q = PARAM_Q,
    D = PARAM_D,
    DG = PARAM_DG,
    DM0 = PARAM_DM0,
#if defined(PARAM_FORM_BINARY)
    FACTORS = 1,
    WEIGHT = D, /* F(1) and r(1) */
#elif defined(PARAM_FORM_PRODUCT)
    FACTORS = 3,
    WEIGHT = D * D + D,
#else
#error "form must be binary or product"
#endif
#if defined(PARAM_HASH_SHA1)
    HASH_BYTES = 20,
#elif defined(PARAM_HASH_SHA256)
    HASH_BYTES = 32,
#else
#error "hash must be sha1 or sha256"
#endif

    /* The index generator keeps c bits of each word, and skips values from IGF_LIMIT on. */
    IGF_WORD_BYTES = CEILING(PARAM_C, 8),
    IGF_MASK = (1 << PARAM_C) - 1,
    IGF_LIMIT = (1 << PARAM_C) / N * N,

    KEY_SEED_BYTES = 32,
    ID_BYTES = 3,
    B_LEN = PARAM_B_LEN,
    N_LEN = CEILING(N, 8),
    MAX_MESSAGE = N / 8 - B_LEN - 1,
    COEFFICIENT_BYTES = Q < 256 ? 1 : 2,
    INDEX_BYTES = N < 256 ? 1 : 2,
    POLY_BYTES = N * COEFFICIENT_BYTES,
    F_BYTES = FACTORS * D * INDEX_BYTES,
};

_Static_assert(128 < N && N < 1024 && N % 2 == 1, "n must be a prime between 128 and 1024");
_Static_assert(64 < Q && Q < 2048 && Q % 2 == 1 && Q != N,
               "q must be a prime between 64 and 2048, other than n");
_Static_assert(1 + 4 * WEIGHT < Q, "d is too large for q: decryption could fail");
_Static_assert(4 <= D && D < N / 2, "d must be at least 4 and below n / 2");
_Static_assert(0 < DG && DG < N && DG % Q != 0, "dg must be below n, and no multiple of q");
_Static_assert(2 * DM0 < N, "dm0 must be below n / 2");
_Static_assert(IGF_LIMIT > 0 && PARAM_C <= 16, "2^c must be from n to 65536");
_Static_assert(POLY_BYTES == CRYPTO_PUBLICKEYBYTES, "sizes.pk must be n, or 2 n if q > 256");
_Static_assert(POLY_BYTES == CRYPTO_CIPHERTEXTBYTES, "sizes.ct must equal sizes.pk");
_Static_assert(F_BYTES + POLY_BYTES == CRYPTO_SECRETKEYBYTES, "sizes.sk must fit F and pk exactly");
_Static_assert(MAX_MESSAGE == CRYPTO_MESSAGEBYTES, "sizes.m must be n / 8 - b_len - 1");

#endif
