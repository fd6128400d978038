/* A toy with the shape of a KEM and no security, in a clean form and with planted leaks.
 * `ct` gives no verdict unless it tells them apart. */
#include <stdlib.h>

#include "common/compiler.h"
#include "common/ct.h"
#include "common/keccak.h"
#include "common/kem.h"

enum { BYTES = 32 };

/* On Arm, this proves the probes of the vector registers. */
__attribute__((unused)) static inline void square_root(uint32_t operand) {
#if defined(__aarch64__)
    __asm__ volatile("fsqrt %s0, %s0" : "+w"(operand));
#else
    (void)operand;
#endif
}

#if defined(PARAM_LEAK_BRANCH)
/* Some 100 cycles. dudect asks for more if its timer is slow. */
static long multiplications = 32;

__attribute__((constructor)) static void scale_delay(void) {
    const char *wanted = getenv("KEMBENCH_PLANTED_MULTIPLICATIONS");
    if (wanted != NULL) {
        multiplications = strtol(wanted, NULL, 10);
    }
}

/* Returns the secret. The caller must wait for it, or a wide core would hide the delay. */
static NEVER_INLINE uint8_t planted_leak(uint8_t secret) {
    uint32_t one = 1;
    if (secret & 1) {
        for (long i = 0; i < multiplications; i++) {
            __asm__ volatile("" : "+r"(one));
            one *= one;
        }
    }
    return (uint8_t)(secret * one);
}
#elif defined(PARAM_LEAK_INDEX)
/* It divides the secret too, which saves a run under valgrind. */
static NEVER_INLINE uint8_t planted_leak(uint8_t secret) {
    static const volatile uint8_t table[256] = {1};
    /* The value is unused, but has a register: on Arm, valgrind drops a load into wzr. */
    __asm__ volatile("" : : "r"(table[secret]));
    volatile uint32_t value = 3329;
    value = secret / value;
    square_root(secret);
    return secret;
}
#else
/* A division of public values must pass. */
static uint8_t planted_leak(uint8_t secret) {
    volatile uint32_t value = 3329;
    value = 65536 / value;
    square_root(value);
    return secret;
}
#endif

static void hash(uint8_t *out, size_t length, const uint8_t *key, const uint8_t *in,
                 size_t in_length) {
    keccak_run_one((keccak_job){.function = SHAKE256,
                                .in = {{key, BYTES}, {in, in_length}},
                                .out = out,
                                .out_length = length});
}

/* ct is the masked message and a tag; the secret follows the tag in the same hash. */
static void encrypt(uint8_t *ct, uint8_t *ss, const uint8_t *m, const uint8_t *pk) {
    uint8_t tag_and_secret[2 * BYTES];
    hash(tag_and_secret, sizeof tag_and_secret, m, pk, BYTES);
    for (size_t i = 0; i < BYTES; i++) {
        ct[i] = m[i] ^ pk[i];
    }
    memcpy(ct + BYTES, tag_and_secret, BYTES);
    memcpy(ss, tag_and_secret + BYTES, BYTES);
}

int crypto_kem_keypair(unsigned char *pk, unsigned char *sk) {
    randombytes(sk, BYTES);
    planted_leak(sk[0]);
    hash(pk, BYTES, sk, NULL, 0);
    return 0;
}

int crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk) {
    uint8_t m[BYTES];
    randombytes(m, BYTES);
    m[0] = planted_leak(m[0]);
    encrypt(ct, ss, m, pk);
    return 0;
}

int crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk) {
    uint8_t pk[BYTES];
    uint8_t m[BYTES];
    uint8_t again[2 * BYTES];
    uint8_t key[BYTES];
    uint8_t rejection[BYTES];
    hash(pk, BYTES, sk, NULL, 0);
    for (size_t i = 0; i < BYTES; i++) {
        m[i] = ct[i] ^ pk[i];
    }
    encrypt(again, key, m, pk);
    hash(rejection, BYTES, sk, ct, sizeof again);
    const uint8_t invalid = planted_leak(ct_differ(ct, again, sizeof again));
    ct_move(key, rejection, BYTES, invalid);
    memcpy(ss, key, BYTES);
    return 0;
}
