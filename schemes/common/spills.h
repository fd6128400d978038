/* Wiping what the compiler spilled to the frames of functions that have returned. */
#ifndef KEMBENCH_SPILLS_H
#define KEMBENCH_SPILLS_H

#include "common/compiler.h"
#include "common/ct.h"

/* Defines name(length), which wipes `length` <= `most` bytes below its caller's frame. It takes
 * `most` bytes of stack in any case. */
#define DEFINE_WIPE_STACK(name, most)                                                              \
    static NEVER_INLINE void name(size_t length) {                                                 \
        uint8_t frame[most];                                                                       \
        ct_wipe(frame + sizeof frame - length, length);                                            \
    }

#endif
