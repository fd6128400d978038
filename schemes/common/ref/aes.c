/* AES-256 without tables, bitsliced over four blocks: bit 16 row + 4 column + block of q[j] is bit
 * j of that byte of the state.
 *
 * ShiftRows is dear in this form and its square is cheap, so odd rounds leave it out and even
 * rounds apply it twice (Adomnicai and Peyrin, "Fixslicing AES-like ciphers"). In between, row r
 * lags by r columns, which MixColumns and the odd round keys allow for. */
#include "common/aes.h"

#include "common/blocks.h"
#include "common/compiler.h"
#include "common/ct.h"
#include "common/ref/aes_sbox.h"

enum { BLOCKS = 4 };

#define EACH_ROW(bits) (UINT64_C(0x0001000100010001) * (bits))

/* Exchanges the bit of value `stride` in a word's index with the bit of value `shift` in a
 * position within the word. */
static ALWAYS_INLINE void aes_exchange(uint64_t q[8], int stride, int shift) {
    const uint64_t lower = UINT64_MAX / ((UINT64_C(1) << shift) + 1);
    UNROLL
    for (int i = 0; i < 8; i++) {
        if ((i & stride) == 0) {
            const uint64_t difference = (q[i] >> shift ^ q[i + stride]) & lower;
            q[i] ^= difference << shift;
            q[i + stride] ^= difference;
        }
    }
}

/* On entry q[b] and q[b + 4] are the two halves of block b. */
static void aes_slice(uint64_t q[8]) {
    aes_exchange(q, 4, 8);
    aes_exchange(q, 4, 16);
    aes_exchange(q, 4, 32);
    aes_exchange(q, 4, 4);
    aes_exchange(q, 2, 2);
    aes_exchange(q, 1, 1);
}

static void aes_unslice(uint64_t q[8]) {
    aes_exchange(q, 1, 1);
    aes_exchange(q, 2, 2);
    aes_exchange(q, 4, 4);
    aes_exchange(q, 4, 32);
    aes_exchange(q, 4, 16);
    aes_exchange(q, 4, 8);
}

static ALWAYS_INLINE uint64_t rotate_right(uint64_t x, int n) {
    return x >> (n & 63) | x << (-n & 63);
}

/* Entry (r, c) of the result is entry (r + rows, c + columns) of x, both modulo 4. */
static ALWAYS_INLINE uint64_t aes_neighbour(uint64_t x, int rows, int columns) {
    const uint64_t unwrapped = EACH_ROW(0xFFFFU >> 4 * columns);
    const int distance = 16 * rows + 4 * columns;
    return (rotate_right(x, distance) & unwrapped) | (rotate_right(x, distance - 16) & ~unwrapped);
}

/* Rows 1 and 3 move by two columns, and rows 0 and 2 stay. */
static ALWAYS_INLINE uint64_t aes_shift_rows_twice(uint64_t x) {
    const uint64_t difference = (x ^ x >> 8) & 0x00FF000000FF0000;
    return x ^ difference ^ difference << 8;
}

static ALWAYS_INLINE uint64_t aes_inv_shift_rows(uint64_t x) {
    const uint64_t odd_rows = 0xFFFF0000FFFF0000;
    x = (x & ~odd_rows) | (aes_neighbour(x, 0, 3) & odd_rows);
    const uint64_t difference = (x ^ x >> 8) & 0x00FF00FF00000000;
    return x ^ difference ^ difference << 8;
}

/* MixColumns and AddRoundKey, where row r lags by r * lag columns. With t[r] = s[r] + s[r + 1],
 * row r becomes {02} t[r] + s[r + 1] + t[r + 2]. */
static ALWAYS_INLINE void aes_mix_and_add(uint64_t q[8], int lag, const uint64_t round_key[8]) {
    const uint64_t overflow = q[7] ^ aes_neighbour(q[7], 1, lag);
    uint64_t carry = 0;
    UNROLL
    for (int j = 0; j < 8; j++) {
        const uint64_t next = aes_neighbour(q[j], 1, lag), t = q[j] ^ next;
        const uint64_t doubled = carry ^ (0x1B >> j & 1 ? overflow : 0);
        q[j] = doubled ^ next ^ aes_neighbour(t, 2, 2 * lag) ^ round_key[j];
        carry = t;
    }
}

static NEVER_INLINE void aes256_encrypt_x4(uint64_t q[restrict 8], const aes256_key *key) {
    aes_slice(q);
    for (int j = 0; j < 8; j++) {
        q[j] ^= key->sliced[0][j];
    }
    for (int round = 2; round <= AES256_ROUNDS; round += 2) {
        aes_sub_bytes(q);
        aes_mix_and_add(q, 1, key->sliced[round - 1]);
        aes_sub_bytes(q);
        UNROLL
        for (int j = 0; j < 8; j++) {
            q[j] = aes_shift_rows_twice(q[j]);
        }
        if (round < AES256_ROUNDS) {
            aes_mix_and_add(q, 0, key->sliced[round]);
        }
    }
    for (int j = 0; j < 8; j++) {
        q[j] ^= key->sliced[AES256_ROUNDS][j];
    }
    aes_unslice(q);
}

/* KeyExpansion on sliced round keys, each of which is repeated for the four blocks. */
void aes256_expand(aes256_key *expanded, const uint8_t key[32]) {
    uint64_t(*const round_keys)[8] = expanded->sliced;
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < 8; i++) {
            round_keys[round][i] = load_le64(key + 16 * round + 8 * (i / BLOCKS));
        }
        aes_slice(round_keys[round]);
    }
    for (int round = 2; round <= AES256_ROUNDS; round++) {
        uint64_t *const q = round_keys[round];
        const int even = 1 - (round & 1);
        const uint64_t rcon = (uint64_t)even << ((round >> 1) - 1);
        memcpy(q, round_keys[round - 1], sizeof round_keys[0]);
        aes_sub_bytes(q);
        UNROLL
        for (int j = 0; j < 8; j++) {
            /* The last column, after RotWord in even rounds, goes into the first. */
            const uint64_t word = rotate_right(q[j], 16 * even + 12) & EACH_ROW(0xF);
            uint64_t sum = round_keys[round - 2][j] ^ word ^ (rcon >> j & 1) * 0xF;
            sum ^= sum << 4 & EACH_ROW(0xFFF0);
            q[j] = sum ^ (sum << 8 & EACH_ROW(0xFF00));
        }
    }
    for (int round = 1; round < AES256_ROUNDS; round += 2) {
        for (int j = 0; j < 8; j++) {
            round_keys[round][j] = aes_inv_shift_rows(round_keys[round][j]);
        }
    }
}

void aes256_ctr(uint8_t *out, size_t length, const aes256_key *key, const uint8_t iv[16]) {
    const uint64_t lower = load_le64(iv), upper = load_le64(iv + 8);
    uint32_t counter = __builtin_bswap32((uint32_t)(upper >> 32));
    struct {
        uint64_t q[8];
        uint8_t blocks[16 * BLOCKS];
    } state;
    for (size_t done = 0; done < length;) {
        for (int b = 0; b < BLOCKS; b++) {
            state.q[b] = lower;
            state.q[b + BLOCKS] = (uint32_t)upper | (uint64_t)__builtin_bswap32(counter) << 32;
            /* The barrier keeps a secret counter out of the loops' exit tests. */
            counter = ct_barrier(counter + 1);
        }
        aes256_encrypt_x4(state.q, key);
        for (int b = 0; b < BLOCKS; b++) {
            store_le64(state.blocks + 16 * b, state.q[b]);
            store_le64(state.blocks + 16 * b + 8, state.q[b + BLOCKS]);
        }
        byte_span blocks = {state.blocks, sizeof state.blocks};
        done += take_bytes(out + done, length - done, &blocks);
    }
    ct_wipe(&state, sizeof state);
}
