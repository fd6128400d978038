/* What the matrix samplers share: one SHAKE128 stream for each entry. */
#ifndef MLWE_MATRIX_STREAMS_H
#define MLWE_MATRIX_STREAMS_H

#include <string.h>

#include "matrix.h"

/* A sink that keeps the fields of Q_BITS bits that are below q. */
static inline bool take_fields(void *context, const uint8_t *block) {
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

/* m->a[i][j] is what `sink` makes of SHAKE128(rho || i || j) if row_first, else of j before i. */
static inline void schedule_streams(keccak_batch *batch, matrix *m, const uint8_t rho[SEED_BYTES],
                                    bool row_first, keccak_sink *sink) {
    for (int i = 0; i < K; i++) {
        for (int j = 0; j < K; j++) {
            matrix_stream *stream = &m->streams[i][j];
            stream->entry = &m->a[i][j];
            stream->count = 0;
            stream->carried = 0;
            stream->index[0] = (uint8_t)(row_first ? i : j);
            stream->index[1] = (uint8_t)(row_first ? j : i);
            keccak_add(batch, (keccak_job){.function = SHAKE128,
                                           .in = {{rho, SEED_BYTES}, {stream->index, 2}},
                                           .sink = sink,
                                           .out = stream});
        }
    }
}

#endif
