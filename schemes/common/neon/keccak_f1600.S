/* The single permutation, on the integer unit. It does not use the SHA-3 extension: Neoverse cores
 * run those instructions on one pipe, where a single state takes over twice as long. */
#include "common/neon/keccak_scalar.inc"

#define STATE 96
#define NEXT_CONSTANT 104
#define FRAME 112

/* Loads or stores the lanes at x25. */
.macro transfer pair, single
    \pair x0, x1, [x25]
    \pair x2, x3, [x25, 16]
    \pair x4, x5, [x25, 32]
    \pair x6, x7, [x25, 48]
    \pair x8, x9, [x25, 64]
    \pair x10, x11, [x25, 80]
    \pair x12, x13, [x25, 96]
    \pair x14, x15, [x25, 112]
    \pair x16, x17, [x25, 128]
    \pair x18, x19, [x25, 144]
    \pair x20, x21, [x25, 160]
    \pair x22, x23, [x25, 176]
    \single x24, [x25, 192]
.endm

    begin_function keccak_f1600, FRAME
    scalar_kept save, 0
    point_to_constants x1
    stp x0, x1, [sp, STATE]
    mov x25, x0
    transfer ldp, ldr
    scalar_take_debts

.Lround:
    steps SCALAR, 0, STEPS
    ldr x26, [sp, NEXT_CONSTANT]
    ldp x28, x29, [x26], 8
    str x26, [sp, NEXT_CONSTANT]
    scalar_iota
    cbnz x29, .Lround

    scalar_settle_debts
    ldr x25, [sp, STATE]
    transfer stp, str
    scalar_kept restore, 0
    end_function keccak_f1600, FRAME
