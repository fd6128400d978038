/* Entry (i, j) comes from the 16-bit words of SHAKE128(rho || j || i), as in OKAI's public code. */
#include "matrix/streams.h" /* kernel code */

bool matrix_take(void *stream, const uint8_t *block) {
    matrix_stream *s = stream;
    s->count = (uint16_t)poly_sample_words(s->entry, s->count, block);
    return s->count < N;
}

void matrix_schedule(keccak_batch *batch, matrix *m, const uint8_t rho[SEED_BYTES],
                     bool transposed) {
    schedule_streams(batch, m, rho, transposed);
}
