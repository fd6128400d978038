/* What an instruction may show through its timing. A probe reads one such value from the registers
 * before the instruction runs. Constant-time code gives the same values for all secrets. */
#ifndef KEMBENCH_TRACE_PROBES_H
#define KEMBENCH_TRACE_PROBES_H

#include "instruction.h"

typedef enum { LEAK_BRANCH, LEAK_ADDRESS, LEAK_DIVISION, LEAK_SQUARE_ROOT, LEAK_KINDS } leak_kind;

typedef uint64_t reader(const registers *r, const instruction *in);

typedef struct {
    leak_kind kind;
    const uint8_t *place; /* the instruction to blame */
    reader *read;         /* NULL for a plain address, which needs only `address` */
    const instruction *in;
    address_form address;
} probe;

enum { MOST_PROBES = 4 };

/* Returns their number. The probes point to `in`. */
size_t probes_of(const instruction *in, probe out[MOST_PROBES]);

/* If `in` sets the flags of a conditional jump, a probe on the value that they sum up. That shows
 * a branch on a secret even where all runs go the same way. */
bool comparison_probe(const instruction *in, probe *out);

static inline uint64_t probe_value(const probe *p, const registers *r) {
    return p->read != NULL ? p->read(r, p->in) : (uintptr_t)address_in(r, &p->address);
}

#endif
