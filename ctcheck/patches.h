/* Changing the code of a loaded library in memory, under valgrind. */
#ifndef KEMBENCH_PATCHES_H
#define KEMBENCH_PATCHES_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* The shortest instruction's worth of code, and the instruction that raises SIGTRAP. */
#if defined(__aarch64__)
typedef uint32_t code_unit;
#define BREAKPOINT 0xD4200000 /* brk #0 */
#else
typedef uint8_t code_unit;
#define BREAKPOINT 0xCC /* int3 */
#endif

/* Reads "OFFSET LIBRARY" and the zero byte that ends it. Returns false at the end of the file.
 * The address is NULL if that library is not loaded. */
bool read_address(FILE *file, uint8_t **address);

/* Returns the code that was there. */
code_unit patch(uint8_t *address, code_unit code);

#endif
