/* Releasing, while keypair runs under memcheck, the values that it goes on to publish in pk. Where
 * sk is only a seed, dec derives them again, and they are released there too. */
#ifndef KEMBENCH_PUBLISHED_H
#define KEMBENCH_PUBLISHED_H

#include <stdbool.h>

#include "plugin.h"

/* Runs keypair with the coins of the key that has this number, or dec with that key, which is then
 * in the buffers already. Returns the status. */
typedef int keyed_function(size_t key);

/* Works out what to release, and logs it. The file lists the instructions at which to look, each
 * as an operation's number and what read_address takes. The functions use `data`, and will later
 * be run for keys below `keys`. Sets `determined` for each byte of sk that follows from pk. */
void published_survey(const char *path, keyed_function *keypair, keyed_function *dec, size_t keys,
                      const plugin *subject, const buffers *data, bool *determined);

/* Runs keypair or dec, with the releases of the survey if there was one. */
int published_call(operation op, keyed_function *function, size_t key);

#endif
