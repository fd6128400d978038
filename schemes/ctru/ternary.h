/* NTTRU's noise, and the order of its residues. */
#ifndef CTRU_TERNARY_H
#define CTRU_TERNARY_H

#include "common/compiler.h"
#include "params.h"

/* Each nibble gives -1, 0 or 1, with probabilities 5/16, 6/16 and 5/16. */
#define TERNARY_PLUS_1(nibble) (0xA815 >> (nibble) & 3)

_Static_assert(N == 768 && ETA == 2 && Q2 == PARAM_Q, "NTTRU has n = 768, eta = 2 and q2 = q");

/* On 8 or 16 lanes. Entries t, t + 6, ..., t + 42 of run l of RESIDUE_POSITION are neighbours on
 * the wire, where they make up this group of eight. */
static ALWAYS_INLINE int wire_octet(int t, int l) {
    return 2 * (6 * (l >> 1) + t) + (l & 1);
}

#endif
