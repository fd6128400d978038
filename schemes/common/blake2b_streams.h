/* blake2b_streams for any width: the blocks of all streams queue for the ways of one function.
 * A back end's blake2b_stream.c includes this file, having defined:
 *
 *   BLAKE2B_WAYS                                     the width
 *   blake2b_blocks(blocks, seed, suffixes, count)    writes a block for each of the first `count`
 *                                                    suffixes, and may do so for all BLAKE2B_WAYS
 */
#ifndef KEMBENCH_BLAKE2B_STREAMS_H
#define KEMBENCH_BLAKE2B_STREAMS_H

#include "common/blake2b.h"
#include "common/blocks.h"
#include "common/compiler.h"
#include "common/ct.h"

enum { BLOCK_BYTES = 64, SUFFIX_BYTES = 5 };

typedef struct {
    _Alignas(8 * BLAKE2B_WAYS) uint64_t blocks[BLAKE2B_WAYS][BLOCK_BYTES / 8];
    uint64_t seed[4];
    uint64_t suffixes[2 * BLAKE2B_WAYS]; /* each piece writes as many as there are ways */
    blake2b_output
        pieces[BLAKE2B_WAYS]; /* a piece of a stream stands at the way of its first block */
} blake2b_queue;

static ALWAYS_INLINE size_t blocks_in(size_t length) {
    return (length + BLOCK_BYTES - 1) / BLOCK_BYTES;
}

static ALWAYS_INLINE void write_pieces(blake2b_queue *queue, size_t busy) {
    if (BLAKE2B_WAYS > 1 && busy == 1) { /* Integer instructions are faster for a lone block. */
        blake2b((uint8_t *)queue->blocks, BLOCK_BYTES,
                (byte_span){(const uint8_t *)queue->seed, sizeof queue->seed},
                (byte_span){(const uint8_t *)queue->suffixes, SUFFIX_BYTES});
    } else {
        blake2b_blocks(queue->blocks, queue->seed, queue->suffixes, busy);
    }
    for (size_t way = 0; way < busy; way += blocks_in(queue->pieces[way].length)) {
        memcpy(queue->pieces[way].out, queue->blocks[way], unbounded(queue->pieces[way].length));
    }
}

void blake2b_streams(const blake2b_output *outputs, size_t count, const uint8_t seed[32],
                     uint8_t nonce) {
    blake2b_queue queue;
    memcpy(queue.seed, seed, sizeof queue.seed);
    size_t busy = 0;
    for (size_t i = 0; i < count; i++) {
        blake2b_output rest = outputs[i];
        uint64_t suffix = (uint8_t)(nonce + i);
        while (rest.length > 0) {
            const size_t room = (BLAKE2B_WAYS - busy) * BLOCK_BYTES;
            const size_t length = rest.length < room ? rest.length : room;
            queue.pieces[busy] = (blake2b_output){rest.out, length};
            for (size_t way = 0; way < BLAKE2B_WAYS; way++) {
                queue.suffixes[busy + way] = suffix + (way << 8);
            }
            rest = (blake2b_output){rest.out + length, rest.length - length};
            suffix += blocks_in(length) << 8;
            busy += blocks_in(length);
            if (busy == BLAKE2B_WAYS) {
                write_pieces(&queue, BLAKE2B_WAYS);
                busy = 0;
            }
        }
    }
    if (busy > 0) {
        write_pieces(&queue, busy);
    }
    ct_wipe(&queue, offsetof(blake2b_queue, suffixes)); /* the rest is public */
}

void blake2b_stream(uint8_t *out, size_t length, const uint8_t seed[32], uint8_t nonce) {
    blake2b_streams(&(blake2b_output){out, length}, 1, seed, nonce);
}

#endif
