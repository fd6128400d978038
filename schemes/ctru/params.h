/* The parameters of scheme.toml under their names in the papers, and the sizes that follow. The
 * ring's are in poly.h, so that schemes over one ring share the objects of its arithmetic. */
#ifndef CTRU_PARAMS_H
#define CTRU_PARAMS_H

#include "poly.h"

/* The secret key of CTRU and CNTR holds F_OFFSET - f in fields of F_BITS. Any field is accepted. */
#define F_BITS (4 + (PARAM_ETA > 3))
#define F_OFFSET (2 * PARAM_ETA + 1)
#define F_MIN (F_OFFSET + 1 - (1 << F_BITS))

#if PARAM_Q1
#define KEY_MODULUS PARAM_Q1
#else
#define KEY_MODULUS PARAM_Q
#endif

/* Whether the public key is a list of residues. Otherwise it holds coefficients. */
#if PARAM_Q1 || defined(PARAM_NTT_NONE)
#define KEY_IS_RESIDUES 0
#else
#define KEY_IS_RESIDUES 1
#endif

/* Encryption modulo q1 shares decryption's product, which then works modulo q1: q2 divides it. */
#ifdef PARAM_ENCRYPT_MODULO_Q1
#define ENCRYPTION_MODULUS KEY_MODULUS
#define PRODUCT_MODULUS KEY_MODULUS
#else
#define ENCRYPTION_MODULUS PARAM_Q
#define PRODUCT_MODULUS PARAM_Q2
#endif

/* Of n fields. Zeros fill the last byte. */
#define PACKED_BYTES(bits) ((N * (bits) + 7) / 8)

enum {
    Q2 = PARAM_Q2,
    ETA = PARAM_ETA,

    D = BITS(Q2),
    PK_BITS = BITS(KEY_MODULUS),
    PRODUCT_BITS = BITS(PRODUCT_MODULUS),
    CARRIERS = N / 16 * 16, /* the coefficients that the message governs */

    SEED_BYTES = 32,
    NOISE_BYTES = PACKED_BYTES(2 * ETA),            /* the coins of g, or of e */
    SECRET_BYTES = PARAM_DENSITY ? N : NOISE_BYTES, /* of f', or of r */
    MASK_BYTES = PARAM_MASK ? N : 0,
    PK_BYTES = PACKED_BYTES(PK_BITS),
    CT_BYTES = PACKED_BYTES(D),

#ifdef PARAM_PKE_NTTRU
    PKE_SK_BYTES = PK_BYTES,
    MESSAGE_BYTES = N / 4,
    MESSAGE_COIN_BYTES = NOISE_BYTES,
#else
    PKE_SK_BYTES = PACKED_BYTES(F_BITS),
#ifdef PARAM_ECC_NONE
    MESSAGE_BYTES = CARRIERS / 8,
#else
    MESSAGE_BYTES = CARRIERS / 16,
#endif
    MESSAGE_COIN_BYTES = MESSAGE_BYTES,
#endif

    KEY_COIN_BYTES = SECRET_BYTES + NOISE_BYTES + MASK_BYTES, /* f', g and x */
#ifdef PARAM_PKE_CTRU
    COIN_BYTES = SECRET_BYTES + NOISE_BYTES, /* r and e */
#else
    COIN_BYTES = SECRET_BYTES,
#endif
};

#if !defined(PARAM_RING_NTTRU) && !defined(PARAM_RING_NEGACYCLIC) && !defined(PARAM_RING_NTRUPRIME)
#error "ring must be nttru, negacyclic or ntruprime"
#elif !defined(PARAM_ECC_E8) && !defined(PARAM_ECC_NONE)
#error "ecc must be e8 or none"
#elif !defined(PARAM_ENCRYPT_MODULO_Q) && !defined(PARAM_ENCRYPT_MODULO_Q1)
#error "encrypt_modulo must be q or q1"
#elif defined(PARAM_ENCRYPT_MODULO_Q1) && !PARAM_Q1
#error "encrypt_modulo = q1 needs a compressed public key: set q1"
#elif defined(PARAM_PKE_NTTRU) &&                                                                  \
    (!KEY_IS_RESIDUES || PARAM_MASK || PARAM_DENSITY || defined(PARAM_ECC_NONE))
#error "the variants of appendix C are for CTRU and CNTR, not for NTTRU"
#endif

_Static_assert(Q2 == PARAM_Q || (Q2 == 1 << D && Q2 < PARAM_Q),
               "q2 must be q, or a power of two from 256 to q");
_Static_assert(PARAM_Q1 == 0 || Q % 2 == 1, "compressing the public key needs an odd q");
_Static_assert(PARAM_Q1 == 0 || (PARAM_Q1 == 1 << PK_BITS && PARAM_Q1 < Q),
               "q1 must be 0, or a power of two from 256 to q");
_Static_assert(Q2 <= ENCRYPTION_MODULUS, "q2 cannot exceed q1");
_Static_assert(0 <= PARAM_MASK && PARAM_MASK <= 128, "mask must be 0 to 128");
_Static_assert(0 <= PARAM_DENSITY && PARAM_DENSITY <= 128, "density must be 0 to 128");
_Static_assert(2 <= ETA && ETA <= 7, "eta must be 2 to 7");
_Static_assert(PK_BYTES == CRYPTO_PUBLICKEYBYTES,
               "sizes.pk must be n ceil(log2 q) / 8, with q1 for q if the key is compressed");
_Static_assert(CT_BYTES == CRYPTO_CIPHERTEXTBYTES, "sizes.ct must be n ceil(log2 q2) / 8");
_Static_assert(SEED_BYTES == CRYPTO_BYTES, "sizes.ss must be 32");

#endif
