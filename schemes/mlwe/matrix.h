/* The matrix sampler, chosen by the parameter `matrix`. */
#ifndef MLWE_MATRIX_H
#define MLWE_MATRIX_H

#include "common/keccak.h"
#include "poly.h"

/* The progress of one entry. */
typedef struct {
    poly *entry;
    uint16_t count;
    uint8_t index[2];
    uint8_t carried; /* bytes of the last block that did not fill a group */
    uint8_t carry[GROUP_BYTES];
} matrix_stream;

typedef struct {
    poly a[K][K];
    matrix_stream streams[K][K];
} matrix;

/* The keccak_sink of a matrix_stream: rejection sampling on one block of SHAKE128. */
bool matrix_take(void *stream, const uint8_t *block);

/* Adds the k^2 jobs that fill m->a, row by row, with the transformed matrix or its transpose, in
 * [0, q). rho is public, and must last until the batch has run. */
void matrix_schedule(keccak_batch *batch, matrix *m, const uint8_t rho[SEED_BYTES],
                     bool transposed);

#endif
