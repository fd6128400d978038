/* Finding the divisions whose operands memcheck holds to be secret, in an unchanged library. */
#ifndef KEMBENCH_DIVISIONS_H
#define KEMBENCH_DIVISIONS_H

#include <stdint.h>

/* Probes each instruction that the file lists as a line "OFFSET LENGTH". Returns their number. */
unsigned divisions_probe(const char *path, uintptr_t base);

/* Logs each division that has had a secret operand since the last call. */
void divisions_report(void);

#endif
