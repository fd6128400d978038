/* Keys and ciphertexts of CTRU and CNTR as bit fields. Include the back end's transpose.h first. */
#ifndef CTRU_VECTOR_PACKING_H
#define CTRU_VECTOR_PACKING_H

#include "codec.h"
#include "common/simd/fields.h"
#include "lanes.h"

/* No access reaches FAR_END bytes on. With fields of 4 bits or more, only the last TAIL of them
 * come near the end of a string. */
enum {
    FAR_END = LANES > 16 ? 64 : 32,
    TAIL = LANES > 16 ? 96 : 32,
    BODY = VECTORS - TAIL / LANES,
};

static ALWAYS_INLINE void pack(uint8_t *out, const poly *a, int d) {
    for (int i = 0; i < BODY; i++) {
        lanes_pack(out + LANES / 8 * d * i, 0, FAR_END, d, READ(a)[i]);
    }
    UNROLL
    for (int i = BODY; i < VECTORS; i++) {
        lanes_pack(out, LANES / 8 * d * i, N / 8 * d, d, READ(a)[i]);
    }
}

static ALWAYS_INLINE void unpack(poly *a, const uint8_t *in, int d, lanes map(lanes)) {
    for (int i = 0; i < BODY; i++) {
        WRITE(a)[i] = map(lanes_unpack(in + LANES / 8 * d * i, 0, FAR_END, d));
    }
    UNROLL
    for (int i = BODY; i < VECTORS; i++) {
        WRITE(a)[i] = map(lanes_unpack(in, LANES / 8 * d * i, N / 8 * d, d));
    }
}

static inline lanes unchanged(lanes field) {
    return field;
}

void poly_pack_pk(uint8_t out[PK_BYTES], const poly *a) {
#if KEY_IS_RESIDUES
    poly list;
    lanes_to_list(WRITE(&list), READ(a), ALPHA);
    pack(out, &list, PK_BITS);
#else
    pack(out, a, PK_BITS);
#endif
}

void poly_unpack_pk(poly *a, const uint8_t in[PK_BYTES]) {
#if KEY_IS_RESIDUES
    poly list;
    unpack(&list, in, PK_BITS, unchanged);
    list_to_lanes(WRITE(a), READ(&list), ALPHA);
#else
    unpack(a, in, PK_BITS, unchanged);
#endif
}

void poly_pack_ct(uint8_t out[CT_BYTES], const poly *a) {
    pack(out, a, D);
}

void poly_unpack_ct(poly *a, const uint8_t in[CT_BYTES]) {
    unpack(a, in, D, unchanged);
}

void poly_pack_sk(uint8_t out[PKE_SK_BYTES], const poly *a) {
    pack(out, a, F_BITS);
}

void poly_unpack_sk(poly *a, const uint8_t in[PKE_SK_BYTES]) {
    unpack(a, in, F_BITS, unchanged);
}

#endif
