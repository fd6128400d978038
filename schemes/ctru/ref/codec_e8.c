/* The byte formats of CTRU and CNTR. */
#include "common/simd/ref.h"

#include "codec.h"
#include "common/ct.h"
#include "common/fields.h"

enum { WHOLE = N / 8 * 8, REST = N - WHOLE }; /* only a prime n leaves a rest */

typedef struct {
    int16_t fields[8];
    uint8_t bytes[16];
} last_group;

static ALWAYS_INLINE void pack(uint8_t *restrict out, const poly *a, int d) {
    for (int i = 0; i < WHOLE; i += 8, out += d) {
        fields_pack8(out, a->c + i, d);
    }
    if (REST != 0) {
        last_group last = {0};
        memcpy(last.fields, a->c + WHOLE, REST * sizeof(int16_t));
        fields_pack8(last.bytes, last.fields, d);
        memcpy(out, last.bytes, (size_t)(REST * d + 7) >> 3);
        ct_wipe(&last, sizeof last);
    }
}

static ALWAYS_INLINE void unpack(poly *restrict a, const uint8_t *in, int d) {
    for (int i = 0; i < WHOLE; i += 8, in += d) {
        fields_unpack8(a->c + i, in, d);
    }
    if (REST != 0) {
        last_group last = {0};
        memcpy(last.bytes, in, (size_t)(REST * d + 7) >> 3);
        fields_unpack8(last.fields, last.bytes, d);
        memcpy(a->c + WHOLE, last.fields, REST * sizeof(int16_t));
        ct_wipe(&last, sizeof last);
    }
}

void poly_sample(poly *a, const uint8_t in[NOISE_BYTES]) {
    unpack(a, in, 2 * ETA);
    /* Count the bits of both halves of a field at once; each sum stays within its half. */
    for (int i = 0; i < N; i++) {
        const uint16_t field = (uint16_t)a->c[i];
        uint16_t sums = 0;
        UNROLL
        for (int bit = 0; bit < ETA; bit++) {
            sums = (uint16_t)(sums + (field >> bit & (1 | 1 << ETA)));
        }
        a->c[i] = (int16_t)((sums & ((1 << ETA) - 1)) - (sums >> ETA));
    }
}

void poly_pack_pk(uint8_t out[PK_BYTES], const poly *a) {
    pack(out, a, PK_BITS);
}

void poly_unpack_pk(poly *a, const uint8_t in[PK_BYTES]) {
    unpack(a, in, PK_BITS);
}

void poly_pack_ct(uint8_t out[CT_BYTES], const poly *a) {
    pack(out, a, D);
}

void poly_unpack_ct(poly *a, const uint8_t in[CT_BYTES]) {
    unpack(a, in, D);
}

void poly_pack_sk(uint8_t out[PKE_SK_BYTES], const poly *a) {
    pack(out, a, F_BITS);
}

void poly_unpack_sk(poly *a, const uint8_t in[PKE_SK_BYTES]) {
    unpack(a, in, F_BITS);
}

#ifndef PARAM_ECC_NONE

#include "e8.h" /* kernel code */

void poly_e8_encode(poly *a, const uint8_t m[MESSAGE_BYTES]) {
    for (int i = 0; i < MESSAGE_BYTES; i++) {
        uint32_t words = 0;
        UNROLL
        for (int bit = 0; bit < 8; bit++) {
            const uint32_t mask = ct_barrier(0 - (uint32_t)(m[i] >> bit & 1));
            words ^= mask & E8_CODEWORD(1U << (bit & 3)) << (bit >> 2) * 8;
        }
        UNROLL
        for (int j = 0; j < 16; j++) {
            a->c[16 * i + j] = (int16_t)ct_barrier(0 - (words >> j & 1));
        }
    }
    memset(a->c + CARRIERS, 0, (N - CARRIERS) * sizeof a->c[0]);
}

void poly_e8_decode(uint8_t m[MESSAGE_BYTES], const poly *a) {
    memset(m, 0, MESSAGE_BYTES);
    for (int i = 0; i < CARRIERS / 8; i++) {
        m[i >> 1] |= (uint8_t)(e8_decode(a->c + 8 * i) << 4 * (i & 1));
    }
}

#endif
