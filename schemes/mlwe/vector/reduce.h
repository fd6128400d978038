/* Reduction at this scheme's q, where a bound that is known at compile time asks for it. */
#ifndef MLWE_VECTOR_REDUCE_H
#define MLWE_VECTOR_REDUCE_H

#include "common/simd/lanes.h"
#include "ring.h"

static ALWAYS_INLINE lanes reduce_if(bool needed, lanes x) {
    return needed ? lanes_mod_reduce(x, Q, Q_BARRETT) : x;
}

#endif
