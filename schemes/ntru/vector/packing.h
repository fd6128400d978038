/* Coefficients modulo q as bit fields, a vector at a time. */
#ifndef NTRU_VECTOR_PACKING_H
#define NTRU_VECTOR_PACKING_H

#include "common/ct.h"
#include "common/simd/fields.h"
#include "poly.h"
#include "vector.h"

/* The last group of fields is cut short, so it passes through a buffer. Of the WHOLE ones before
 * it, only the last comes near the end of the string. */
enum {
    GROUP_BYTES = WIDTH / 8 * LOG_Q,
    WHOLE = (PACKED - 1) / WIDTH,
    LAST = WHOLE - 1,
    TAIL_BYTES = Q_BYTES - WHOLE * GROUP_BYTES,
    TAIL_ROOM = sizeof(lanes),
};

static ALWAYS_INLINE lanes group_fields(const poly *a, int group) {
    return (lanes)(vec_load(a->c + WIDTH * group) & (Q - 1));
}

void poly_pack_q(uint8_t out[Q_BYTES], const poly *a) {
    uint8_t tail[TAIL_ROOM];
    for (int i = 0; i < LAST; i++) {
        lanes_pack(out + i * GROUP_BYTES, 0, 2 * GROUP_BYTES, LOG_Q, group_fields(a, i));
    }
    lanes_pack(out, LAST * GROUP_BYTES, Q_BYTES, LOG_Q, group_fields(a, LAST));
    const lanes wanted = (lanes)(vec_count_from(WIDTH * WHOLE) < PACKED);
    lanes_pack(tail, 0, TAIL_ROOM, LOG_Q, lanes_and(group_fields(a, WHOLE), wanted));
    memcpy(out + WHOLE * GROUP_BYTES, tail, TAIL_BYTES);
    ct_wipe(tail, sizeof tail);
}

void poly_unpack_q(poly *r, const uint8_t in[Q_BYTES]) {
    uint8_t tail[TAIL_ROOM] = {0};
    memcpy(tail, in + WHOLE * GROUP_BYTES, TAIL_BYTES);
    for (int i = 0; i < LAST; i++) {
        const lanes fields = lanes_unpack(in + i * GROUP_BYTES, 0, 2 * GROUP_BYTES, LOG_Q);
        vec_store(r->c + WIDTH * i, (vec)fields);
    }
    vec_store(r->c + WIDTH * LAST, (vec)lanes_unpack(in, LAST * GROUP_BYTES, Q_BYTES, LOG_Q));
    vec_store(r->c + WIDTH * WHOLE, (vec)lanes_unpack(tail, 0, TAIL_ROOM, LOG_Q));
    poly_truncate(r, PACKED);
    ct_wipe(tail, sizeof tail);
}

#endif
