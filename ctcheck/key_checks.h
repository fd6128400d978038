/* Runs dec on keys that it accepts and on keys that it refuses, for callgrind to see the jumps. */
#ifndef KEMBENCH_KEY_CHECKS_H
#define KEMBENCH_KEY_CHECKS_H

#include <stdbool.h>

#include "plugin.h"

/* Makes the dumps "honest", "accepted" and "refused". Stops, and returns false, if dec refuses no
 * malformed key, or ever returns an error with a key that keypair made. */
bool key_checks_cover(const plugin *subject, const buffers *data, const uint8_t *is_public);

#endif
