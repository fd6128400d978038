/* A seeded randombytes that costs a memcpy, and a crypto_declassify that does nothing. */
#ifndef KEMBENCH_COINS_H
#define KEMBENCH_COINS_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Restarts the stream, and generates beforehand as many bytes as were ever drawn from one seed. */
void coins_seed(uint64_t seed);

/* Bytes drawn since then. */
uint64_t coins_drawn(void);

#ifdef __cplusplus
}
#endif

#endif
