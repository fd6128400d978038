/* NTTRU: c = h r + m, sent as residues, and m = (c f modulo q, centred) modulo 3. */
#include "pke.h"
#include "pke/keys.h" /* kernel code */

/* NTTRU's fields run across vectors: in each block of `count` rows of 16 values, column l is one
 * bit string, cut into 16-bit words that again lie in column l. Blocks end on whole words. */
enum { COLUMNS = 16 / LANES, RESIDUE_ROWS = 16, MESSAGE_ROWS = 8 };

static ALWAYS_INLINE size_t word_offset(int word, int column) {
    return (size_t)(word * COLUMNS + column) * sizeof(lanes);
}

/* Values must lie in [0, 2^d). */
static ALWAYS_INLINE void pack(uint8_t *out, const poly *a, int count, int d) {
    for (int at = 0; at < VECTORS; at += count * COLUMNS, out += 2 * count * d) {
        for (int column = 0; column < COLUMNS; column++) {
            lanes word = splat(0);
            UNROLL
            for (int i = 0; i < count; i++) {
                const lanes value = READ(a)[at + i * COLUMNS + column];
                const int shift = d * i & 15;
                word = lanes_xor(word, lanes_shift_left(value, shift));
                if (shift + d >= 16) {
                    memcpy(out + word_offset(d * i >> 4, column), &word, sizeof word);
                    word = lanes_shift_right(value, 16 - shift);
                }
            }
        }
    }
}

static ALWAYS_INLINE void unpack(poly *a, const uint8_t *in, int count, int d) {
    for (int at = 0; at < VECTORS; at += count * COLUMNS, in += 2 * count * d) {
        for (int column = 0; column < COLUMNS; column++) {
            UNROLL
            for (int i = 0; i < count; i++) {
                const int shift = d * i & 15;
                lanes word;
                memcpy(&word, in + word_offset(d * i >> 4, column), sizeof word);
                lanes value = lanes_shift_right(word, shift);
                if (shift + d > 16) {
                    memcpy(&word, in + word_offset((d * i >> 4) + 1, column), sizeof word);
                    value = lanes_xor(value, lanes_shift_left(word, 16 - shift));
                }
                WRITE(a)[at + i * COLUMNS + column] = lanes_and(value, splat((1 << d) - 1));
            }
        }
    }
}

/* Input in [0, q). */
static void pack_residues(uint8_t out[PK_BYTES], const poly *a, poly *scratch) {
    poly_to_wire_order(scratch, a);
    pack(out, scratch, RESIDUE_ROWS, Q_BITS);
}

/* Output small. */
static void unpack_residues(poly *a, const uint8_t in[PK_BYTES], poly *scratch) {
    unpack(scratch, in, RESIDUE_ROWS, Q_BITS);
    poly_from_wire_order(a, scratch);
}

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
    pack_residues(pk, &keys.h, &keys.f);
    pack_residues(sk, &keys.f_ntt, &keys.f);
    ct_wipe(&keys, sizeof keys);
    return invertible;
}

/* A message holds m + 1 in fields of 2 bits. */
void pke_sample_message(uint8_t m[MESSAGE_BYTES], const uint8_t coins[MESSAGE_COIN_BYTES]) {
    poly secret;
    poly_sample(&secret, coins);
    add_constant(&secret, 1);
    pack(m, &secret, MESSAGE_ROWS, 2);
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

    unpack_residues(&secret.other, pk, &secret.scratch);
    poly_sample(&secret.scratch, coins);
    poly_ntt(&secret.c, &secret.scratch);
    poly_multiply(&secret.c, &secret.other, &secret.c);
    unpack(&secret.scratch, m, MESSAGE_ROWS, 2);
    add_constant(&secret.scratch, -1);
    poly_ntt(&secret.other, &secret.scratch);
    for (int i = 0; i < VECTORS; i++) {
        const lanes message = lanes_reduce(READ(&secret.other)[i]);
        WRITE(&secret.c)[i] = lanes_canonical(lanes_add(READ(&secret.c)[i], message));
    }
    pack_residues(ct, &secret.c, &secret.scratch);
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

    unpack_residues(&secret.c, ct, &secret.a);
    unpack_residues(&secret.f, sk, &secret.a);
    poly_montgomery(&secret.f, &secret.f);
    poly_multiply(&secret.c, &secret.f, &secret.c);
    poly_inverse_ntt(&secret.a, &secret.c);
    for (int i = 0; i < VECTORS; i++) {
        WRITE(&secret.a)[i] = message_field(READ(&secret.a)[i]);
    }
    pack(m, &secret.a, MESSAGE_ROWS, 2);
    ct_wipe(&secret, sizeof secret);
}
