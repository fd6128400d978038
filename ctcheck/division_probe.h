/* The probe of one division, which each architecture makes in its own way. */
#ifndef KEMBENCH_DIVISION_PROBE_H
#define KEMBENCH_DIVISION_PROBE_H

#include <stdint.h>

enum { MOST_DIVISIONS = 1 << 14, VECTOR_BYTES = 32 };

typedef enum { INTEGER, VECTOR, X87 } unit;

typedef struct {
    _Alignas(VECTOR_BYTES) uint8_t operands[VECTOR_BYTES];
    uint8_t saved[VECTOR_BYTES]; /* on x86-64, the register that the stub borrows */
    uint8_t result[VECTOR_BYTES];
    uint8_t *site;
    unsigned length;
    unsigned is_relative; /* to rip */
    unsigned reg;         /* on x86-64 that of the result, and on Arm the last operand */
    unsigned width;       /* of `operands` */
} division;

typedef uint8_t stub[128];

/* Writes a stub that XORs the operands into d->operands and divides, and diverts d->site to it. */
void set_probe(division *d, unit kind, uint8_t *code);

#endif
