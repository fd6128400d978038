/* The byte shuffles with which rejection sampling closes the gaps among eight coefficients. */
#ifndef MLWE_VECTOR_KEPT_H
#define MLWE_VECTOR_KEPT_H

#include "common/repeat.h"

/* Entry m lists, from its low end, the bytes 2i and 2i + 1 of the lanes i whose bit is set in m. */
__extension__ typedef unsigned __int128 shuffle;
#define PREPEND(m, i, rest)                                                                        \
    ((rest) << 16 * ((m) >> (i) & 1) | (shuffle)((0x0100 + 0x0202 * (i)) * ((m) >> (i) & 1)))
#define PREPEND_4(m, i, rest)                                                                      \
    PREPEND(m, i, PREPEND(m, (i) + 1, PREPEND(m, (i) + 2, PREPEND(m, (i) + 3, rest))))
#define KEPT_LANES(m) PREPEND_4(m, 0, PREPEND_4(m, 4, (shuffle)0))
static const shuffle KEPT[256] = {REPEAT_256(KEPT_LANES, 0)};

#endif
