/* NTTRU: c = h r + m, sent as residues, and m = (c f modulo q, centred) modulo 3. */
#include "pke.h"
#include "pke/keys.h" /* kernel code */
#include "spills.h"

#if LANES <= 16
#include "pke/columns.h" /* kernel code */
#endif

static ALWAYS_INLINE void add_constant(poly *a, int constant) {
    for (int i = 0; i < VECTORS; i++) {
        WRITE(a)[i] = lanes_add(READ(a)[i], splat(constant));
    }
}

bool pke_keypair(uint8_t pk[PK_BYTES], uint8_t sk[PKE_SK_BYTES],
                 const uint8_t coins[KEY_COIN_BYTES]) {
    ntru_keys keys;
    const bool invertible = derive_keys(&keys, coins, 3, 3);
    for (int i = 0; i < VECTORS; i++) {
        WRITE(&keys.f_ntt)[i] = lanes_canonical(READ(&keys.f_ntt)[i]);
    }
    poly_pack_residues(pk, &keys.h, &keys.f);
    poly_pack_residues(sk, &keys.f_ntt, &keys.f);
    wipe_spills(INVERT_FRAME_BYTES);
    ct_wipe(&keys, sizeof keys);
    return invertible;
}

/* A message holds m + 1 in fields of 2 bits. */
void pke_sample_message(uint8_t m[MESSAGE_BYTES], const uint8_t coins[MESSAGE_COIN_BYTES]) {
    poly secret;
    poly_sample(&secret, coins);
    add_constant(&secret, 1);
    poly_pack_message(m, &secret);
    ct_wipe(&secret, sizeof secret);
}

_Static_assert(INVERSE_INPUT + REDUCED <= INT16_MAX, "h r + m overflows");

void pke_encrypt(uint8_t ct[CT_BYTES], const uint8_t pk[PK_BYTES], const uint8_t m[MESSAGE_BYTES],
                 const uint8_t coins[COIN_BYTES]) {
    struct {
        poly c;
        poly other;
        poly scratch;
    } secret;

    poly_unpack_residues(&secret.other, pk, &secret.scratch);
    poly_sample(&secret.scratch, coins);
    poly_ntt(&secret.c, &secret.scratch);
    poly_multiply(&secret.c, &secret.other, &secret.c);
    poly_unpack_message(&secret.scratch, m);
    add_constant(&secret.scratch, -1);
    poly_ntt(&secret.other, &secret.scratch);
    for (int i = 0; i < VECTORS; i++) {
        const lanes message = lanes_reduce(READ(&secret.other)[i]);
        WRITE(&secret.c)[i] = lanes_canonical(lanes_add(READ(&secret.c)[i], message));
    }
    poly_pack_residues(ct, &secret.c, &secret.scratch);
    wipe_spills(KERNEL_FRAME_BYTES);
    ct_wipe(&secret, sizeof secret);
}

_Static_assert(Q / 2 % 3 == 0, "the shift by (q - 1)/2 must vanish modulo 3");

/* (x centred modulo q) + 1, modulo 3. The quotient is exact below 2^15. */
static ALWAYS_INLINE lanes message_field(lanes x) {
    const lanes y = lanes_add(lanes_canonical(lanes_add(x, splat(Q / 2))), splat(1));
    return lanes_sub(y, lanes_low(lanes_high(y, splat(65536 / 3 + 1)), splat(3)));
}

void pke_decrypt(uint8_t m[MESSAGE_BYTES], const uint8_t sk[PKE_SK_BYTES],
                 const uint8_t ct[CT_BYTES]) {
    struct {
        poly c;
        poly f;
        poly a;
    } secret;

    poly_unpack_residues(&secret.c, ct, &secret.a);
    poly_unpack_residues(&secret.f, sk, &secret.a);
    poly_montgomery(&secret.f, &secret.f);
    poly_multiply(&secret.c, &secret.f, &secret.c);
    poly_inverse_ntt(&secret.a, &secret.c);
    for (int i = 0; i < VECTORS; i++) {
        WRITE(&secret.a)[i] = message_field(READ(&secret.a)[i]);
    }
    poly_pack_message(m, &secret.a);
    wipe_spills(KERNEL_FRAME_BYTES);
    ct_wipe(&secret, sizeof secret);
}
