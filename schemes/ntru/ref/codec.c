#include "common/simd/ref.h"

#include "common/ct.h"
#include "common/fields.h"
#include "poly.h"
#include "vector.h"

/* The last group of eight fields is cut short, so it passes through a buffer. */
enum { WHOLE = (PACKED - 1) / 8, TAIL_BYTES = Q_BYTES - WHOLE * LOG_Q };

void poly_pack_q(uint8_t out[Q_BYTES], const poly *a) {
    struct {
        int16_t values[8];
        uint8_t tail[LOG_Q];
    } s;
    for (int i = 0; i <= WHOLE; i++) {
        for (int j = 0; j < 8; j++) {
            s.values[j] = (int16_t)(8 * i + j < PACKED ? a->c[8 * i + j] & (Q - 1) : 0);
        }
        fields_pack8(i < WHOLE ? out + i * LOG_Q : s.tail, s.values, LOG_Q);
    }
    memcpy(out + WHOLE * LOG_Q, s.tail, TAIL_BYTES);
    ct_wipe(&s, sizeof s);
}

void poly_unpack_q(poly *r, const uint8_t in[Q_BYTES]) {
    uint8_t tail[LOG_Q] = {0};
    memcpy(tail, in + WHOLE * LOG_Q, TAIL_BYTES);
    for (int i = 0; i <= WHOLE; i++) {
        fields_unpack8((int16_t *)r->c + 8 * i, i < WHOLE ? in + i * LOG_Q : tail, LOG_Q);
    }
    poly_truncate(r, PACKED);
    ct_wipe(tail, sizeof tail);
}

void poly_pack_3(uint8_t out[TRIT_BYTES], const poly *a) {
    for (int i = 0; i < TRIT_BYTES; i++) {
        int byte = 0;
        for (int j = 4; j >= 0; j--) {
            const int trit = a->c[5 * i + j];
            byte = 3 * byte + (trit & 1) + (trit >> 15);
        }
        out[i] = (uint8_t)byte;
    }
}

void poly_unpack_3(poly *r, const uint8_t in[TRIT_BYTES]) {
    for (int i = 0; i < TRIT_BYTES; i++) {
        uint32_t byte = in[i];
        for (int j = 0; j < 5; j++) {
            vec_store(r->c + 5 * i + j, vec_mod3(byte));
            byte = byte * 171 >> 9; /* a third, below 512 */
        }
    }
    poly_truncate(r, PACKED);
}
