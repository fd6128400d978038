/* Entry (i, j) comes from the 16-bit words of SHAKE128(rho || j || i), as in OKAI's public code. */
#include "matrix/streams.h"

_Static_assert((int)WORD_BLOCK_BYTES == (int)SHAKE128_RATE, "the sampler takes whole blocks");

static bool take_words(void *context, const uint8_t *block) {
    matrix_stream *stream = context;
    stream->count = (uint16_t)poly_sample_words(stream->entry, stream->count, block);
    return stream->count < N;
}

void matrix_schedule(keccak_batch *batch, matrix *m, const uint8_t rho[SEED_BYTES],
                     bool transposed) {
    schedule_streams(batch, m, rho, transposed, take_words);
}
