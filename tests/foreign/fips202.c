/* FIPS 202 as its section 3 states it, under the usual names. */
#include "fips202.h"

#include <string.h>

static uint64_t rotate(uint64_t x, int n) {
    return x << n % 64 | x >> (64 - n % 64) % 64;
}

static void KeccakF1600_StatePermute(uint64_t *state) {
    unsigned lfsr = 1;
    for (int round = 0; round < 24; round++) {
        uint64_t parity[5] = {0};
        uint64_t moved[25];
        for (int i = 0; i < 25; i++) {
            parity[i % 5] ^= state[i];
        }
        for (int i = 0; i < 25; i++) {
            state[i] ^= parity[(i + 4) % 5] ^ rotate(parity[(i + 1) % 5], 1);
        }
        moved[0] = state[0];
        for (int t = 0, x = 1, y = 0; t < 24; t++) {
            const int next = (2 * x + 3 * y) % 5;
            moved[y + 5 * next] = rotate(state[x + 5 * y], (t + 1) * (t + 2) / 2);
            x = y;
            y = next;
        }
        for (int i = 0; i < 25; i++) {
            state[i] =
                moved[i] ^ (~moved[i - i % 5 + (i + 1) % 5] & moved[i - i % 5 + (i + 2) % 5]);
        }
        for (int j = 0; j < 7; j++) {
            state[0] ^= (uint64_t)(lfsr & 1) << ((1 << j) - 1);
            lfsr = (lfsr << 1) ^ (lfsr >> 7) * 0x171;
        }
    }
}

void shake256(uint8_t *out, size_t out_length, const uint8_t *in, size_t length) {
    uint64_t state[25] = {0};
    memcpy(state, in, length);
    state[length / 8] ^= (uint64_t)0x1F << length % 8 * 8;
    state[16] ^= (uint64_t)1 << 63;
    KeccakF1600_StatePermute(state);
    memcpy(out, state, out_length);
}
