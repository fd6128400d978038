/* The controls of the trace: a stand-in for a KEM, clean or with a leak of each kind in every
 * operation. Like real schemes, it publishes half of a hash, and then branches on that half. */
#include <string.h>

#include "common/compiler.h"
#include "common/kem.h"

enum { BYTES = 32 };

static const volatile uint8_t TABLE[256] = {1};
static const volatile uint32_t DIVISOR = 3329;

/* Each is assembly, so that no compiler or flag makes another kind of it. */
static NEVER_INLINE void leak_every_way(uint8_t value) {
    uint32_t quotient = value;
    uint32_t remainder = 0;
    double real = value;
    __asm__ volatile("test %0, %0\n jz 1f\n nop\n1:" : : "q"(value) : "cc");
    (void)TABLE[value];
    __asm__ volatile("divl %2" : "+a"(quotient), "+d"(remainder) : "r"(DIVISOR) : "cc");
    __asm__ volatile("sqrtsd %0, %0" : "+x"(real));
}

static void use_secret(uint8_t value) {
#if defined(PARAM_LEAK_EVERY)
    leak_every_way(value);
#else
    (void)value;
#endif
}

/* It only mixes, and is no cryptographic hash. */
static NEVER_INLINE void hash(uint8_t out[2 * BYTES], const uint8_t *a, const uint8_t *b) {
    uint64_t state = 1;
    for (size_t i = 0; i < 3 * BYTES; i++) {
        state = (state ^ state >> 29 ^ a[i % BYTES] ^ (uint64_t)b[i % BYTES] << 8) *
                0x9E3779B97F4A7C15ULL;
        if (i >= BYTES) {
            out[i - BYTES] = (uint8_t)(state >> 56);
        }
    }
}

int crypto_kem_keypair(unsigned char *pk, unsigned char *sk) {
    uint8_t coins[BYTES];
    uint8_t seeds[2 * BYTES];
    randombytes(coins, BYTES);
    hash(seeds, coins, coins);
    leak_every_way(seeds[BYTES - 1]);
    use_secret(seeds[BYTES]);
    memcpy(pk, seeds, BYTES);
    memcpy(sk, seeds + BYTES, BYTES);
    return 0;
}

int crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk) {
    uint8_t coins[BYTES];
    uint8_t both[2 * BYTES];
    randombytes(coins, BYTES);
    leak_every_way(pk[0]);
    use_secret(coins[0]);
    hash(both, coins, pk);
    memcpy(ct, both, BYTES);
    memcpy(ss, both + BYTES, BYTES);
    return 0;
}

/* It does not give the secret of enc, which the trace has no need of. */
int crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk) {
    uint8_t both[2 * BYTES];
    leak_every_way(ct[0]);
    use_secret(sk[0]);
    hash(both, sk, ct);
    memcpy(ss, both, BYTES);
    return 0;
}
