/* keccak_run on two ways. */
#include "common/neon-sha3/keccak_wide.h"

#include "common/neon/keccak_transpose.h"

#include "common/keccak_scheduler.h"
