/* Finding pieces of a public key in the memory of a program that runs under valgrind. */
#ifndef KEMBENCH_COPIES_H
#define KEMBENCH_COPIES_H

#include <stddef.h>
#include <stdint.h>

enum { SHORTEST_COPY = 8 }; /* one lane of a Keccak state */

/* The bytes from `address` on equal those of the key from `begin` up to `end`. */
typedef struct {
    uint8_t *address;
    size_t begin;
    size_t end;
} copy;

typedef struct {
    const copy *of;
    size_t count;
} copies;

void copies_look_for(const uint8_t *pk, size_t length);

/* Searches the heap, the libraries' data and the given part of the stack. A copy must cover an
 * aligned word. The result holds until the next call. */
copies copies_find(uint8_t *stack_begin, uint8_t *stack_end);

#endif
