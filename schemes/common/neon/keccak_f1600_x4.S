/* Four permutations at once. Ways 0 and 1 run on the vector unit. Meanwhile the integer unit, at two
 * rounds to their one, runs way 2 and then way 3.
 *
 * On most Arm cores the vector unit alone takes longer for two states than the integer unit does.
 * It pays only while both work, so their steps alternate. */
#include "common/neon/keccak_scalar.inc"
#include "common/neon/keccak_vector.inc"

#define SCALAR_WAY 160
#define SCALAR_CONSTANT 168
#define STATE 176
#define VECTOR_CONSTANT 184
#define FRAME 192

/* Loads or stores the lanes of one way or two, whose first is at x25. */
.macro transfer action, kind
    .irp lane, ALL_LANES
        \action \kind\lane, [x25, (32 * \lane)]
    .endr
.endm

/* A round on the integer unit, with the vector unit's steps from .Lvector_step up to `end`. */
.macro interleaved_round end
    .set .Lscalar_step, 0
    .rept STEPS
        .if .Lscalar_step % 2 == 0 && .Lvector_step < \end
            steps VECTOR, .Lvector_step, 1
            .set .Lvector_step, .Lvector_step + 1
        .endif
        steps SCALAR, .Lscalar_step, 1
        .set .Lscalar_step, .Lscalar_step + 1
    .endr
.endm

    begin_function keccak_f1600_x4, FRAME
    scalar_kept save, 0
    vector_kept save, 96
    point_to_constants x1
    stp x0, x1, [sp, STATE]
    mov x25, x0
    transfer ldr, q
    add x25, x25, 16

.Lscalar_way:
    point_to_constants x26
    stp x25, x26, [sp, SCALAR_WAY]
    transfer ldr, x
    scalar_take_debts

.Lround:
    .set .Lvector_step, 0
    interleaved_round (STEPS / 2)
    ldr x26, [sp, SCALAR_CONSTANT]
    ldr x28, [x26]
    scalar_iota
    interleaved_round STEPS
    ldr x26, [sp, SCALAR_CONSTANT]
    ldr x27, [sp, VECTOR_CONSTANT]
    ldr x28, [x26, 8]
    ldr x29, [x26, 16]!
    scalar_iota
    vector_iota x27
    str x26, [sp, SCALAR_CONSTANT]
    str x27, [sp, VECTOR_CONSTANT]
    cbnz x29, .Lround

    scalar_settle_debts
    ldr x25, [sp, SCALAR_WAY]
    transfer str, x
    add x25, x25, 8
    ldr x29, [x27]
    cbnz x29, .Lscalar_way

    ldr x25, [sp, STATE]
    transfer str, q
    vector_kept restore, 96
    scalar_kept restore, 0
    end_function keccak_f1600_x4, FRAME
