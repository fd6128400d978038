/* The loader's randombytes, for imported code that brings no header for it. */
#ifndef KEMBENCH_RANDOMBYTES_H
#define KEMBENCH_RANDOMBYTES_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Some of SUPERCOP's folders repeat its prototype, which must then agree. */
#ifdef SUPERCOP
void randombytes(unsigned char *out, unsigned long long length);
#else
int randombytes(uint8_t *out, size_t length);
#endif

#ifdef __cplusplus
}
#endif

#endif
