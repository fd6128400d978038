/* Finding the divisions and square roots whose operands memcheck holds to be secret, in an
 * unchanged library. */
#ifndef KEMBENCH_DIVISIONS_H
#define KEMBENCH_DIVISIONS_H

/* Reserves room for the probes. Call it just after loading the plug-in: a branch on Arm reaches
 * 128 MiB, and what the plug-in allocates would lie in between. */
void divisions_reserve(void);

/* Probes each instruction that the file lists, and returns their number. An entry is "UNIT LENGTH
 * RELATIVE REGISTER WIDTH", as kembench/runner/disassembly.py describes them, and an address as
 * read_address takes it. */
unsigned divisions_probe(const char *path);

/* Logs the number of each entry that has had a secret operand since the last call. */
void divisions_report(void);

#endif
