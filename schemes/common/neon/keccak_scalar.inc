/* Keccak's steps on the integer unit, with lazy rotations: Becker and Kannwischer, "Hybrid
 * scalar/vector implementations of Keccak and SPHINCS+ on AArch64".
 *
 * eor and bic rotate their second operand at no cost. So rho only notes the rotation that a register
 * is owed, in a symbol of the assembler, and later steps line their operands up.
 *
 * A round takes all 31 registers, so pointers live in the frame. No lane ever does. Between rounds,
 * x25 to x30 are free. */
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

.macro scalar_xor3 to, a, b, c
    combine eor, \to, \a, \b
    combine eor, \to, \to, \c
.endm

/* Each effect inherits its debt from the column before it. Column 0 breaks that circle, with the one
 * rotation of a round that takes an instruction. */
.macro scalar_theta_effect to, a, b
    .if \to == D0
        settle \a, 0
    .endif
    combine eor, \to, \a, \b, 1
.endm

.macro scalar_xor_rotate to, d, a, r
    combine eor, \to, \d, \a
    .set .Lowed_\to, .Lowed_\to + \r
.endm

.macro scalar_chi to, a, b, c
    combine bic, SPARE, \c, \b
    combine eor, \to, \a, SPARE
.endm

/* What the lanes are owed between rounds. After five rounds on paper it no longer changes. */
    .set .Lemitting, 0
    .irp lane, ALL_LANES
        .set .Lowed_\lane, 0
    .endr
    .rept 5
        steps SCALAR, 0, STEPS
    .endr
    .irp lane, ALL_LANES
        .set .Lsteady_\lane, .Lowed_\lane
    .endr
    .set .Lemitting, 1

/* Iota, with the constant in x28, ends a round. */
.macro scalar_iota
    .set .Lowed_28, 0
    combine eor, A00, A00, 28
    .irp lane, ALL_LANES
        .if .Lowed_\lane != .Lsteady_\lane
            .error "a round must leave each lane owed what it was"
        .endif
    .endr
.endm

/* These two come after loading the lanes, and before storing them. */
.macro scalar_take_debts
    .irp lane, ALL_LANES
        .set .Lowed_\lane, 0
        settle \lane, .Lsteady_\lane
    .endr
.endm

.macro scalar_settle_debts
    .irp lane, ALL_LANES
        settle \lane, 0
    .endr
.endm

/* `action` is save or restore. They take 96 bytes of the frame. */
.macro scalar_kept action, at
    \action x, 19, 20, \at
    \action x, 21, 22, (\at + 16)
    \action x, 23, 24, (\at + 32)
    \action x, 25, 26, (\at + 48)
    \action x, 27, 28, (\at + 64)
    \action x, 29, 30, (\at + 80)
.endm
