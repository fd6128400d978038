/* NTRUSVES: key generation, and encryption with SVES-3 padding. Whatever leaks in an
 * implementation leaks in its back end: this file branches on secrets only through `reveal`. */
#include "common/encrypt.h"
#include "sparse.h"

enum { LENGTH_AT = B_LEN, MESSAGE_AT = B_LEN + 1 }; /* in M = b || length || m || zeros */

static void encode_indices(uint8_t bytes[F_BYTES], const uint16_t indices[FACTORS * D]) {
    for (size_t i = 0; i < FACTORS * D; i++) {
        bytes[INDEX_BYTES * i] = (uint8_t)(indices[i] >> 8);
        bytes[INDEX_BYTES * (i + 1) - 1] = (uint8_t)indices[i];
    }
}

static void decode_indices(uint16_t indices[FACTORS * D], const uint8_t bytes[F_BYTES]) {
    for (size_t i = 0; i < FACTORS * D; i++) {
        const unsigned high = INDEX_BYTES == 2 ? bytes[INDEX_BYTES * i] : 0;
        indices[i] = (uint16_t)(high << 8 | bytes[INDEX_BYTES * (i + 1) - 1]);
    }
}

static void draw_seed(mgf1_seed *Z) {
    *Z = (mgf1_seed){.length = KEY_SEED_BYTES, .longest = KEY_SEED_BYTES};
    randombytes(Z->bytes, KEY_SEED_BYTES);
}

int crypto_encrypt_keypair(unsigned char *pk, unsigned char *sk) {
    struct {
        poly g, fg, h;
        bits g_bits;
        sparse F;
        mgf1_seed g_seed, F_seed;
        uint16_t indices[FACTORS * D];
    } s;
    draw_seed(&s.g_seed);
    for (;;) {
        draw_seed(&s.F_seed);
        generate_g(&s.g_bits, &s.g_seed);
        poly_from_bits(&s.g, &s.g_bits);
        sparse_generate(&s.F, s.indices, &s.F_seed);
        /* h = 2 g^2 / (f g), so that one division tests both f and g. */
        sparse_multiply(&s.fg, &s.g, &s.F);
        poly_double_and_add(&s.fg, &s.g);
        s.h = s.g;
        poly_add(&s.h, &s.g);
        poly_multiply(&s.h, &s.h, &s.g);
        /* These two tell only of polynomials that are thrown away. */
        if (reveal(poly_divide(&s.h, &s.h, &s.fg))) {
            break;
        }
        if (!reveal(poly_divide(&s.h, &s.g, &s.g))) {
            s.g_seed = s.F_seed; /* g is redrawn before F is drawn, so the next seed is its own */
        }
    }
    poly_encode(pk, &s.h);
    encode_indices(sk, s.indices);
    poly_encode(sk + F_BYTES, &s.h);
    ct_wipe(&s, sizeof s);
    return 0;
}

/* What encryption and decryption both hold. */
typedef struct {
    poly h, R, scratch;
    bits M, masked, mask;
    sparse r;
    mgf1_seed Z;
} workspace;

/* All ones if a < b, for values below 2^31. */
static uint32_t less_mask(uint32_t a, uint32_t b) {
    return ct_barrier(0 - (ct_barrier(a - b) >> 31));
}

/* Z = ID || m || b, given M with zeros after m. The length of m is at most `longest`, and may be
 * secret: b is moved behind m by each power of two in turn. */
static NEVER_INLINE void form_seed(workspace *s, uint32_t length, uint32_t longest) {
    enum { SPAN = MAX_MESSAGE + B_LEN };
    uint8_t moved[SPAN];
    s->Z = (mgf1_seed){{PARAM_ID >> 16, PARAM_ID >> 8 & 0xFF, PARAM_ID & 0xFF},
                       ID_BYTES + length + B_LEN,
                       ID_BYTES + longest + B_LEN};
    uint8_t *const rest = s->Z.bytes + ID_BYTES;
    memcpy(rest, s->M.bytes, B_LEN);
    UNROLL
    for (uint32_t step = 1; step <= MAX_MESSAGE; step *= 2) {
        memset(moved, 0, step);
        memcpy(moved + step, rest, SPAN - step);
        ct_move(rest, moved, SPAN, (uint8_t)less_mask(0, length & step));
    }
    for (size_t i = 0; i < MAX_MESSAGE; i++) {
        rest[i] |= s->M.bytes[MESSAGE_AT + i];
    }
}

/* Covers the frame of form_seed, where the compiler keeps more copies of b than `moved`. */
static NEVER_INLINE void wipe_frame(void) {
    uint8_t frame[1024];
    ct_wipe(frame, sizeof frame);
}

/* product = r h for r = BPGM(ID || m || b). */
static void blind(workspace *s, poly *product, uint32_t length, uint32_t longest) {
    form_seed(s, length, longest);
    wipe_frame();
    sparse_generate(&s->r, NULL, &s->Z);
    sparse_multiply(product, &s->h, &s->r);
}

/* out = in xor MGF1(BRE2OSP(R mod 2)) */
static void apply_mask(workspace *s, bits *out, const bits *in) {
    poly_to_bits(&s->mask, &s->R);
    s->Z = (mgf1_seed){.length = N_LEN, .longest = N_LEN};
    memcpy(s->Z.bytes, s->mask.bytes, N_LEN);
    mgf1(s->mask.bytes, N_LEN, &s->Z, 0);
    for (size_t i = 0; i < 4 * BIT_VECTORS; i++) {
        out->words[i] = in->words[i] ^ s->mask.words[i];
    }
    bits_trim(out);
}

/* Whether there are at least dm0 ones and dm0 zeros. */
static bool is_balanced(const bits *masked) {
    return bits_weight(masked) - DM0 <= N - 2 * DM0;
}

int crypto_encrypt(unsigned char *c, unsigned long long *clen, const unsigned char *m,
                   unsigned long long mlen, const unsigned char *pk) {
    workspace s;
    if (mlen > MAX_MESSAGE || !poly_decode(&s.h, pk)) {
        return -1;
    }
    s.M = (bits){{0}};
    s.M.bytes[LENGTH_AT] = (uint8_t)mlen;
    if (mlen > 0) {
        memcpy(s.M.bytes + MESSAGE_AT, m, (size_t)mlen);
    }
    do {
        randombytes(s.M.bytes, B_LEN);
        blind(&s, &s.R, (uint32_t)mlen, (uint32_t)mlen);
        apply_mask(&s, &s.masked, &s.M);
    } while (!reveal(is_balanced(&s.masked))); /* it tells only of a b that is thrown away */
    poly_from_bits(&s.scratch, &s.masked);
    poly_add(&s.R, &s.scratch);
    poly_encode(c, &s.R);
    *clen = POLY_BYTES;
    ct_wipe(&s, sizeof s);
    return 0;
}

/* Clears what follows the first `length` bytes of m in M, and returns nonzero if any of it was. */
static uint32_t clear_padding(bits *M, uint32_t length) {
    uint8_t stray = 0;
    for (uint32_t i = 0; i < N_LEN - MESSAGE_AT; i++) {
        const uint8_t padding = M->bytes[MESSAGE_AT + i] & (uint8_t)~less_mask(i, length);
        M->bytes[MESSAGE_AT + i] ^= padding;
        stray |= padding;
    }
    return stray;
}

/* Recovers M, with F in the place of r. Every test is made, so that no fault shows in the time. */
static bool decrypt(workspace *s, const uint8_t ct[POLY_BYTES]) {
    uint32_t faults = !poly_decode(&s->R, ct);
    sparse_multiply(&s->scratch, &s->R, &s->r);
    poly_double_and_add(&s->scratch, &s->R);
    poly_to_bits(&s->masked, &s->scratch);
    faults |= !is_balanced(&s->masked);
    poly_from_bits(&s->scratch, &s->masked);
    poly_subtract(&s->R, &s->scratch);
    apply_mask(s, &s->M, &s->masked);

    const uint32_t too_long = less_mask(MAX_MESSAGE, s->M.bytes[LENGTH_AT]);
    const uint32_t length = s->M.bytes[LENGTH_AT] & ~too_long;
    faults |= too_long | clear_padding(&s->M, length);
    blind(s, &s->scratch, length, MAX_MESSAGE);
    faults |=
        ct_differ((const uint8_t *)s->scratch.c, (const uint8_t *)s->R.c, N * sizeof(int16_t));
    return ct_barrier(faults) == 0;
}

/* A refused ciphertext of the right length leaves zeros in m and *mlen. */
int crypto_encrypt_open(unsigned char *m, unsigned long long *mlen, const unsigned char *c,
                        unsigned long long clen, const unsigned char *sk) {
    workspace s;
    uint16_t indices[FACTORS * D];
    int status = -1;
    *mlen = 0;
    decode_indices(indices, sk);
    /* Every key from crypto_encrypt_keypair is well formed, so that is no secret. */
    if (clen == POLY_BYTES && poly_decode(&s.h, sk + F_BYTES) &&
        reveal(sparse_from_indices(&s.r, indices))) {
        const uint8_t valid = (uint8_t)less_mask(0, decrypt(&s, c));
        for (size_t i = 0; i < MAX_MESSAGE; i++) {
            m[i] = s.M.bytes[MESSAGE_AT + i] & valid;
        }
        *mlen = s.M.bytes[LENGTH_AT] & valid;
        status = (valid & 1) - 1;
    }
    ct_wipe(&s, sizeof s);
    ct_wipe(indices, sizeof indices);
    return status;
}
