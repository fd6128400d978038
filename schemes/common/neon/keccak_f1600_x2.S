/* Two permutations at once, one in each half of a vector. With the SHA-3 extension each step is one
 * instruction. Without it a step takes two or three, and v31 holds what lies between them. */
#include "common/neon/keccak_round.inc"

#ifdef __ARM_FEATURE_SHA3

.macro xor3 to, a, b, c
    eor3 v\to\().16b, v\a\().16b, v\b\().16b, v\c\().16b
.endm

.macro theta_effect to, a, b
    rax1 v\to\().2d, v\a\().2d, v\b\().2d
.endm

.macro xor_and_rotate to, d, a, r
    xar v\to\().2d, v\d\().2d, v\a\().2d, (64 - \r)
.endm

.macro chi to, a, b, c
    bcax v\to\().16b, v\a\().16b, v\c\().16b, v\b\().16b
.endm

#else

.macro rotate to, a, r
    .if \r == 1 /* more pipes can add than shift */
        add v\to\().2d, v\a\().2d, v\a\().2d
    .else
        shl v\to\().2d, v\a\().2d, \r
    .endif
    sri v\to\().2d, v\a\().2d, (64 - \r)
.endm

.macro xor3 to, a, b, c
    xor2 31, \b, \c
    xor2 \to, \a, 31
.endm

.macro theta_effect to, a, b
    rotate 31, \b, 1
    xor2 \to, \a, 31
.endm

.macro xor_and_rotate to, d, a, r
    xor2 31, \d, \a
    rotate \to, 31, \r
.endm

.macro chi to, a, b, c
    bic v31.16b, v\c\().16b, v\b\().16b
    xor2 \to, \a, 31
.endm

#endif

.macro xor2 to, a, b
    eor v\to\().16b, v\a\().16b, v\b\().16b
.endm

.macro xor_rotate to, d, a, r
    .if \r == 0
        xor2 \to, \d, \a
    .else
        xor_and_rotate \to, \d, \a, \r
    .endif
.endm

#define FRAME 64

.macro save a, b, at
    stp d\a, d\b, [sp, \at]
    .cfi_rel_offset d\a, \at
    .cfi_rel_offset d\b, \at + 8
.endm

.macro restore a, b, at
    ldp d\a, d\b, [sp, \at]
    .cfi_restore d\a
    .cfi_restore d\b
.endm

.macro callee_saved action
    \action 8, 9, 0
    \action 10, 11, 16
    \action 12, 13, 32
    \action 14, 15, 48
.endm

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

    .text
    .balign 64
    .global keccak_f1600_x2
    .hidden keccak_f1600_x2
    .type keccak_f1600_x2, %function
keccak_f1600_x2:
    .cfi_startproc
    sub sp, sp, FRAME
    .cfi_def_cfa_offset FRAME
    callee_saved save
    transfer ld1
    adrp x1, .Lround_constants
    add x1, x1, :lo12:.Lround_constants

.Lround:
    theta
    rho_pi
    chi_rows
    ld1r {v31.2d}, [x1], 8
    ldr x2, [x1]
    xor2 A00, A00, 31
    cbnz x2, .Lround

    transfer st1
    callee_saved restore
    add sp, sp, FRAME
    .cfi_def_cfa_offset 0
    ret
    .cfi_endproc
    .size keccak_f1600_x2, . - keccak_f1600_x2
