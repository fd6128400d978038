/* SHA-2 (FIPS 180-4, sections 6.2 and 6.4), written once for both word sizes. sha2.c includes it
 * twice; the macros that it must define first are those undefined at the end. */

#define WORD_BITS (8 * sizeof(WORD))
#define BLOCK_BYTES (16 * sizeof(WORD))
#define UPPER(constant) ((WORD)((constant) >> (64 - WORD_BITS)))
#define ROTR(x, n) ((x) >> (n) | (x) << (WORD_BITS - (n)))
#define BIG_SIGMA(x, i, j, k) (ROTR(x, i) ^ ROTR(x, j) ^ ROTR(x, k))
#define SIGMA(x, i, j, k) (ROTR(x, i) ^ ROTR(x, j) ^ (x) >> (k))

/* Round t. The working variables stay in place and their names move: a is v[-t mod 8]. */
static ALWAYS_INLINE void NAME(_round)(WORD v[8], unsigned t, WORD k_plus_w) {
    const WORD a = v[(0 - t) % 8], b = v[(1 - t) % 8], c = v[(2 - t) % 8];
    const WORD e = v[(4 - t) % 8], f = v[(5 - t) % 8], g = v[(6 - t) % 8];
    const WORD t1 = v[(7 - t) % 8] + k_plus_w + (g ^ (e & (f ^ g))) + BIG_SIGMA1(e);
    v[(3 - t) % 8] += t1;
    /* This form of Maj shares a ^ b with the next round, where it is b ^ c. */
    v[(7 - t) % 8] = t1 + (b ^ ((a ^ b) & (b ^ c))) + BIG_SIGMA0(a);
}

/* `w` is the block, and is overwritten by the message schedule. */
static NEVER_INLINE void NAME(_compress)(WORD hash[restrict 8], WORD w[restrict 16]) {
    WORD v[8];
    UNROLL
    for (unsigned i = 0; i < 8; i++) {
        v[i] = hash[i];
    }
    UNROLL
    for (unsigned t = 0; t < 16; t++) {
        w[t] = SWAP_BYTES(w[t]);
        NAME(_round)(v, t, UPPER(K[t]) + w[t]);
    }
    for (const uint64_t *k = K + 16; k < K + ROUNDS; k += 16) {
        UNROLL
        for (unsigned t = 0; t < 16; t++) {
            w[t] += SIGMA0(w[(t + 1) % 16]) + w[(t + 9) % 16] + SIGMA1(w[(t + 14) % 16]);
            NAME(_round)(v, t, UPPER(k[t]) + w[t]);
        }
    }
    UNROLL
    for (unsigned i = 0; i < 8; i++) {
        hash[i] += v[i];
    }
}

void NAME()(uint8_t out[8 * sizeof(WORD)], byte_span a, byte_span b) {
    struct {
        WORD hash[8], w[16];
    } state;
    uint8_t *const block = (uint8_t *)state.w;
    const uint64_t bits = 8 * ((uint64_t)a.length + b.length);
    for (unsigned i = 0; i < 8; i++) {
        state.hash[i] = UPPER(SHA512_IV[i]);
    }

    size_t used;
    while ((used = take_block(block, BLOCK_BYTES, &a, &b)) >= BLOCK_BYTES) {
        NAME(_compress)(state.hash, state.w);
    }
    block[used] = 0x80;
    if (used >= BLOCK_BYTES - 2 * sizeof(WORD)) {
        NAME(_compress)(state.hash, state.w);
        memset(block, 0, BLOCK_BYTES);
    }
    store_le64(block + BLOCK_BYTES - 8, __builtin_bswap64(bits));
    NAME(_compress)(state.hash, state.w);

    for (unsigned i = 0; i < 8; i++) {
        const WORD word = SWAP_BYTES(state.hash[i]);
        memcpy(out + i * sizeof word, &word, sizeof word);
    }
    ct_wipe(&state, sizeof state);
}

#undef NAME
#undef WORD
#undef SWAP_BYTES
#undef ROUNDS
#undef BIG_SIGMA0
#undef BIG_SIGMA1
#undef SIGMA0
#undef SIGMA1
