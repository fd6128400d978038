/* Wiping what the compiler spilled to the frames of functions that have returned. */
#ifndef KEMBENCH_SPILLS_H
#define KEMBENCH_SPILLS_H

#include "common/compiler.h"
#include "common/ct.h"

/* Defines wipe_stack(length), which wipes `length` <= `most` bytes below its caller's frame. */
#define DEFINE_WIPE_STACK(most)                                                                    \
    static NEVER_INLINE void wipe_stack(size_t length) {                                           \
        uint8_t frame[most];                                                                       \
        ct_wipe(frame + sizeof frame - length, length);                                            \
    }

#endif
