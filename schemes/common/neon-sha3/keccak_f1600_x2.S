/* Two permutations at once, on the vector unit alone. */
#include "common/neon/keccak_vector.inc"

#define FRAME 64

/* Loads or stores the lanes at x0. */
.macro transfer action
    mov x1, x0
    \action {v0.2d - v3.2d}, [x1], 64
    \action {v4.2d - v7.2d}, [x1], 64
    \action {v8.2d - v11.2d}, [x1], 64
    \action {v12.2d - v15.2d}, [x1], 64
    \action {v16.2d - v19.2d}, [x1], 64
    \action {v20.2d - v23.2d}, [x1], 64
    \action {v24.2d}, [x1]
.endm

    begin_function keccak_f1600_x2, FRAME
    vector_kept save, 0
    transfer ld1
    point_to_constants x1

.Lround:
    steps VECTOR, 0, STEPS
    vector_iota x1
    ldr x2, [x1]
    cbnz x2, .Lround

    transfer st1
    vector_kept restore, 0
    end_function keccak_f1600_x2, FRAME
