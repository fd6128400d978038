/* Entry (i, j) is the fields below q of SHAKE128(rho || j || i): SampleNTT of FIPS 203. */
#include "matrix/streams.h" /* kernel code */

bool matrix_take(void *stream, const uint8_t *block) {
    return take_fields(stream, block);
}

void matrix_schedule(keccak_batch *batch, matrix *m, const uint8_t rho[SEED_BYTES],
                     bool transposed) {
    schedule_streams(batch, m, rho, transposed);
}
