/* Changing the code of a loaded library in memory, under valgrind. */
#ifndef KEMBENCH_PATCHES_H
#define KEMBENCH_PATCHES_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { BREAKPOINT = 0xCC }; /* of x86-64 */

/* Reads "OFFSET LIBRARY" and the zero byte that ends it. Returns false at the end of the file.
 * The address is NULL if that library is not loaded. */
bool read_address(FILE *file, uint8_t **address);

/* Returns the byte that was there. */
uint8_t patch(uint8_t *address, uint8_t byte);

#endif
