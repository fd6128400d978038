/* The single permutation, on the integer unit, with lazy rotations: Becker and Kannwischer, "Hybrid
 * scalar/vector implementations of Keccak and SPHINCS+ on AArch64".
 *
 * eor and bic rotate their second operand at no cost. So rho only notes the rotation that a register
 * is owed, in a symbol of the assembler, and later steps line their operands up.
 *
 * The SHA-3 extension is not used. Neoverse cores run its instructions on one pipe, where a single
 * state takes about twice as long as here. */
#include "common/neon/keccak_round.inc"

/* Register `to` becomes `a` combined with `b`, rotated left by r. It is owed what `a` was. */
.macro combine operation, to, a, b, r=0
    .if .Lemitting
        \operation x\to, x\a, x\b, ror #((.Lowed_\a - .Lowed_\b - \r) & 63)
    .endif
    .set .Lowed_\to, .Lowed_\a
.endm

/* Rotates a register so that it is owed `owed`. */
.macro settle register, owed
    .if .Lemitting && ((\owed - .Lowed_\register) & 63)
        ror x\register, x\register, #((\owed - .Lowed_\register) & 63)
    .endif
    .set .Lowed_\register, \owed
.endm

.macro xor3 to, a, b, c
    combine eor, \to, \a, \b
    combine eor, \to, \to, \c
.endm

/* Each effect inherits its debt from the column before it. Column 0 breaks that circle, with the one
 * rotation of a round that takes an instruction. */
.macro theta_effect to, a, b
    .if \to == D0
        settle \a, 0
    .endif
    combine eor, \to, \a, \b, 1
.endm

.macro xor_rotate to, d, a, r
    combine eor, \to, \d, \a
    .set .Lowed_\to, .Lowed_\to + \r
.endm

.macro chi to, a, b, c
    combine bic, SPARE, \c, \b
    combine eor, \to, \a, SPARE
.endm

/* What the lanes are owed between rounds. After five rounds on paper it no longer changes. */
    .set .Lemitting, 0
    .irp lane, ALL_LANES
        .set .Lowed_\lane, 0
    .endr
    .rept 5
        theta
        rho_pi
        chi_rows
    .endr
    .irp lane, ALL_LANES
        .set .Lsteady_\lane, .Lowed_\lane
        .set .Lowed_\lane, 0
    .endr
    .set .Lemitting, 1

/* No register is left for these two pointers, so they live in the frame. No lane ever does. */
#define FRAME 112
#define STATE 96
#define NEXT_CONSTANT 104

.macro save a, b, at
    stp x\a, x\b, [sp, \at]
    .cfi_rel_offset x\a, \at
    .cfi_rel_offset x\b, \at + 8
.endm

.macro restore a, b, at
    ldp x\a, x\b, [sp, \at]
    .cfi_restore x\a
    .cfi_restore x\b
.endm

.macro callee_saved action
    \action 19, 20, 0
    \action 21, 22, 16
    \action 23, 24, 32
    \action 25, 26, 48
    \action 27, 28, 64
    \action 29, 30, 80
.endm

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

    .text
    .balign 64
    .global keccak_f1600
    .hidden keccak_f1600
    .type keccak_f1600, %function
keccak_f1600:
    .cfi_startproc
    sub sp, sp, FRAME
    .cfi_def_cfa_offset FRAME
    callee_saved save
    adrp x1, .Lround_constants
    add x1, x1, :lo12:.Lround_constants
    stp x0, x1, [sp, STATE]
    mov x25, x0
    transfer ldp, ldr
    .irp lane, ALL_LANES
        settle \lane, .Lsteady_\lane
    .endr

.Lround:
    theta
    rho_pi
    chi_rows
    ldr x26, [sp, NEXT_CONSTANT]
    ldp x28, x29, [x26], 8
    str x26, [sp, NEXT_CONSTANT]
    .set .Lowed_28, 0
    combine eor, A00, A00, 28
    .irp lane, ALL_LANES
        .if .Lowed_\lane != .Lsteady_\lane
            .error "a round must leave each lane owed what it was"
        .endif
    .endr
    cbnz x29, .Lround

    .irp lane, ALL_LANES
        settle \lane, 0
    .endr
    ldr x25, [sp, STATE]
    transfer stp, str
    callee_saved restore
    add sp, sp, FRAME
    .cfi_def_cfa_offset 0
    ret
    .cfi_endproc
    .size keccak_f1600, . - keccak_f1600
