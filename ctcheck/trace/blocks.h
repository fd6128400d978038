/* The traced code, cut into blocks. All probes of a block can be read before it runs, and its
 * instructions then run as a copy, straight through. */
#ifndef KEMBENCH_TRACE_BLOCKS_H
#define KEMBENCH_TRACE_BLOCKS_H

#include "probes.h"

/* What follows the copy. These are carried out by execute.c. */
typedef enum {
    END_PLAIN,
    END_CONDITIONAL,
    END_JUMP,
    END_CALL,
    END_RETURN,
    END_SYSTEM_CALL,      /* the block is that instruction alone */
    END_STRING_SEARCH,    /* the copy ends with a repeated cmps or scas */
    END_VALGRIND_REQUEST, /* the block is the marker of one */
} block_end;

typedef struct block {
    const uint8_t *start;
    const uint8_t *next;
    const uint8_t *copy; /* NULL if there is nothing before the end */
    block_end end;
    const uint8_t *last_place;
    const uint8_t *target;   /* of a direct jump or call */
    const instruction *last; /* of any jump, call or return */
    uint32_t instructions;
    bool uses_vectors;
    uint16_t stored_bytes; /* by the last instruction; no other one stores */
    address_form store;
    struct block *same_hash;
    size_t probe_count;
    probe probes[];
} block;

/* Zeroed memory that child processes share, and that costs nothing until it is used. */
void *map_shared(size_t bytes);

/* Each copy ends with a jump to `exit`. Child processes share the blocks, one at a time. */
void blocks_start(void (*exit)(void));

bool is_in_a_copy(const uint8_t *code);

const block *block_at(const uint8_t *start);

#endif
