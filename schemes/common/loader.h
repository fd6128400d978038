/* What the loader provides to every plug-in. */
#ifndef KEMBENCH_LOADER_H
#define KEMBENCH_LOADER_H

#include <stddef.h>
#include <stdint.h>

/* Always returns 0. */
int randombytes(uint8_t *out, size_t length);

/* Tells the taint check that a value derived from secrets is public. */
void crypto_declassify(const void *value, unsigned long long length);

#endif
