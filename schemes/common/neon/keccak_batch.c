/* keccak_run on four ways. */
#include "common/neon/keccak_wide.h"

#include "common/neon/keccak_transpose.h"

#include "common/keccak_scheduler.h"
