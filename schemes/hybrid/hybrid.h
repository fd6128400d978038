/* The two parts of a hybrid. The build writes parts.h, which has for FIRST and SECOND:
 *
 *   FIRST_PK, FIRST_SK, FIRST_CT, FIRST_SS   the sizes
 *   FIRST_PUBLIC_IN_SK                       {offset, bytes} pairs, each followed by a comma
 *   first_keypair, first_enc, first_dec      the functions
 *   first_start                              which opens a prebuilt part
 *
 * The hybrid's own functions have names that no part has. */
#ifndef KEMBENCH_HYBRID_H
#define KEMBENCH_HYBRID_H

#include <dlfcn.h>
#include <string.h>

#include "common/ct.h"
#include "common/loader.h"

#include <parts.h>

int hybrid_keypair(unsigned char *pk, unsigned char *sk);
int hybrid_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk);
int hybrid_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk);

/* The parts that are linked in call this in place of randombytes. */
int hybrid_randombytes(uint8_t *out, size_t length);

/* The loader calls this once. It returns what went wrong, or NULL. */
const char *kembench_start(void *library) {
    const char *problem = first_start(library);
    return problem != NULL ? problem : second_start(library);
}

#endif
