/* Wiping the vectors that a kernel has spilled to its frame. It is for 32 lanes, where the kernels
 * fill all registers and one vector holds 32 coefficients. */
#ifndef CTRU_SPILLS_H
#define CTRU_SPILLS_H

#include "common/spills.h"
#include "rows.h"

/* The frames of the kernels, with room to spare. The unified NTT keeps two transforms of 256 values
 * there, and poly_invert a tree of at most n. */
enum {
#ifdef PARAM_NTT_UNIFIED
    KERNEL_FRAME_BYTES = 1024 + 2 * 256 * sizeof(int16_t),
#else
    KERNEL_FRAME_BYTES = 1024,
#endif
    INVERT_FRAME_BYTES = 1024 + sizeof(poly),
};

/* For a kernel whose caller wipes its spills. */
#if LANES > 16
#define IN_SEPARATE_FRAME NEVER_INLINE
#else
#define IN_SEPARATE_FRAME ALWAYS_INLINE
#endif

DEFINE_WIPE_STACK(wipe_stack, INVERT_FRAME_BYTES)

/* Wipes `length` bytes below the caller's frame. As the caller's last call, it might become a
 * jump and wipe that frame instead. */
static ALWAYS_INLINE void wipe_spills(size_t length) {
    if (LANES > 16) {
        wipe_stack(length);
    }
}

#endif
