/* Releasing, while keypair runs under memcheck, the values that it goes on to publish in pk. */
#ifndef KEMBENCH_PUBLISHED_H
#define KEMBENCH_PUBLISHED_H

#include <stdbool.h>

#include "plugin.h"

/* Runs keypair with the coins of the key that has this number, and returns its status. */
typedef int keypair_function(size_t key);

/* Works out what to release, and logs it. The file lists the instructions at which to look, as
 * read_address takes them. `keypair` writes to `data`, and will later be run for keys below
 * `keys`. Sets `determined` for each byte of sk that follows from pk. */
void published_survey(const char *path, keypair_function *keypair, size_t keys,
                      const plugin *subject, const buffers *data, bool *determined);

/* Runs keypair, with the releases of the survey if there was one. */
int published_keypair(keypair_function *keypair, size_t key);

#endif
