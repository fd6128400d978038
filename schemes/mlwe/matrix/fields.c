/* Entry (i, j) is the fields below q of SHAKE128(rho || j || i): SampleNTT of FIPS 203. */
#include <string.h>

#include "matrix.h"

static bool take_block(void *context, const uint8_t *block) {
    matrix_stream *stream = context;
    uint8_t joined[GROUP_BYTES + SHAKE128_RATE + GROUP_OVERREAD];
    unsigned length = SHAKE128_RATE;
    /* At 12 bits a block is exactly seven groups, and nothing is carried. */
    if (SHAKE128_RATE % GROUP_BYTES != 0) {
        memcpy(joined, stream->carry, stream->carried);
        memcpy(joined + stream->carried, block, SHAKE128_RATE + GROUP_OVERREAD);
        length += stream->carried;
        stream->carried = (uint8_t)(length % GROUP_BYTES);
        memcpy(stream->carry, joined + length - stream->carried, stream->carried);
        block = joined;
    }
    stream->count =
        (uint16_t)poly_sample_uniform(stream->entry, stream->count, block, length / GROUP_BYTES);
    return stream->count < N;
}

_Static_assert((int)GROUP_OVERREAD <= (int)KECCAK_SINK_SLACK, "the sampler reads past a block");

void matrix_schedule(keccak_batch *batch, matrix *m, const uint8_t rho[SEED_BYTES],
                     bool transposed) {
    for (int i = 0; i < K; i++) {
        for (int j = 0; j < K; j++) {
            matrix_stream *stream = &m->streams[i][j];
            stream->entry = &m->a[i][j];
            stream->count = 0;
            stream->carried = 0;
            stream->index[0] = (uint8_t)(transposed ? i : j);
            stream->index[1] = (uint8_t)(transposed ? j : i);
            keccak_add(batch, (keccak_job){.function = SHAKE128,
                                           .in = {{rho, SEED_BYTES}, {stream->index, 2}},
                                           .sink = take_block,
                                           .out = stream});
        }
    }
}
