/* A round of Keccak-f[1600] (FIPS 202, section 3.3) on 31 registers, for the assembler. It has no
 * move and no spill, where gcc and clang need up to half as many instructions again.
 *
 * The steps are those that Arm's SHA-3 extension has as instructions. keccak_scalar.inc and
 * keccak_vector.inc define them for their units, as macros on the numbers of registers:
 *
 *   xor3 to, a, b, c           a ^ b ^ c
 *   theta_effect to, a, b      a ^ (b rotated left by 1)
 *   xor_rotate to, d, a, r     d ^ a, rotated left by r
 *   chi to, a, b, c            a ^ (~b & c); it may use the register SPARE
 */
#ifndef KEMBENCH_NEON_KECCAK_ROUND_INC
#define KEMBENCH_NEON_KECCAK_ROUND_INC

#include "common/keccak_constants.h"

/* Axy is the register of lane (x, y) between rounds. */
#define A00 0
#define A10 1
#define A20 2
#define A30 3
#define A40 4
#define A01 5
#define A11 6
#define A21 7
#define A31 8
#define A41 9
#define A02 10
#define A12 11
#define A22 12
#define A32 13
#define A42 14
#define A03 15
#define A13 16
#define A23 17
#define A33 18
#define A43 19
#define A04 20
#define A14 21
#define A24 22
#define A34 23
#define A44 24
#define ALL_LANES \
    0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24

/* The parities of the columns, and theta's effects on them, which take their places. */
#define C0 25
#define C1 26
#define C2 27
#define C3 28
#define C4 29
#define D0 C4
#define D1 30
#define D2 C1
#define D3 C2
#define D4 C3

/* The first two inputs of chi in the last row, and a register that is free during chi. */
#define B04 C0
#define B14 D3
#define SPARE D1

.macro theta
    step xor3, C0, A00, A01, A02
    step xor3, C2, A20, A21, A22
    step xor3, C4, A40, A41, A42
    step xor3, C1, A10, A11, A12
    step xor3, C3, A30, A31, A32
    step xor3, C0, C0, A03, A04
    step xor3, C2, C2, A23, A24
    step xor3, C4, C4, A43, A44
    step xor3, C1, C1, A13, A14
    step xor3, C3, C3, A33, A34
    step theta_effect, D1, C0, C2
    step theta_effect, D3, C2, C4
    step theta_effect, D0, C4, C1
    step theta_effect, D2, C1, C3
    step theta_effect, D4, C3, C0
.endm

/* The rest of theta, then rho with the offsets of Table 2, and pi, which sends lane (x, y) to
 * (y, 2x + 3y). Each lane goes to the register that the step before has freed. That is its own for
 * x >= 2, and else the one where chi_rows looks for it. */
.macro rho_pi
    step xor_rotate, B04, D2, A20, 62
    step xor_rotate, A20, D2, A22, 43
    step xor_rotate, A22, D3, A32, 25
    step xor_rotate, A32, D4, A43, 8
    step xor_rotate, A43, D3, A34, 56
    step xor_rotate, A34, D0, A03, 41
    step xor_rotate, A03, D3, A30, 28
    step xor_rotate, A30, D3, A33, 21
    step xor_rotate, A33, D2, A23, 15
    step xor_rotate, A23, D1, A12, 10
    step xor_rotate, A12, D1, A11, 44
    step xor_rotate, A11, D2, A21, 6
    step xor_rotate, A21, D0, A02, 3
    step xor_rotate, A02, D0, A00, 0
    step xor_rotate, B14, D3, A31, 55
    step xor_rotate, A31, D1, A13, 45
    step xor_rotate, A13, D4, A41, 20
    step xor_rotate, A41, D2, A24, 61
    step xor_rotate, A24, D4, A42, 39
    step xor_rotate, A42, D0, A04, 18
    step xor_rotate, A04, D4, A40, 27
    step xor_rotate, A40, D4, A44, 14
    step xor_rotate, A44, D1, A14, 2
    step xor_rotate, A14, D0, A01, 36
    step xor_rotate, A01, D1, A10, 1
.endm

/* With its first two inputs in other registers, a row needs no copy. */
.macro chi_row b0, b1, a0, a1, a2, a3, a4
    step chi, \a0, \b0, \b1, \a2
    step chi, \a1, \b1, \a2, \a3
    step chi, \a2, \a2, \a3, \a4
    step chi, \a3, \a3, \a4, \b0
    step chi, \a4, \a4, \b0, \b1
.endm

.macro chi_rows
    chi_row A02, A12, A00, A10, A20, A30, A40
    chi_row A01, A11, A02, A12, A22, A32, A42
    chi_row A03, A13, A01, A11, A21, A31, A41
    chi_row A04, A14, A03, A13, A23, A33, A43
    chi_row B04, B14, A04, A14, A24, A34, A44
.endm

#define SCALAR 0
#define VECTOR 1
#define STEPS 65

.macro step name, operands:vararg
    .if .Lstep >= .Lfirst_step && .Lstep < .Lend_step
        .if .Lunit == SCALAR
            scalar_\name \operands
        .else
            vector_\name \operands
        .endif
    .endif
    .set .Lstep, .Lstep + 1
.endm

/* Emits some of a round's steps for a unit, so that two units can take turns. Iota is no step. */
.macro steps unit, first, count
    .set .Lunit, \unit
    .set .Lfirst_step, \first
    .set .Lend_step, \first + \count
    .set .Lstep, 0
    theta
    rho_pi
    chi_rows
.endm

/* For the registers that a function must keep: a pair of kind x or d, and its place in the frame. */
.macro save kind, a, b, at
    stp \kind\a, \kind\b, [sp, \at]
    .cfi_rel_offset \kind\a, \at
    .cfi_rel_offset \kind\b, \at + 8
.endm

.macro restore kind, a, b, at
    ldp \kind\a, \kind\b, [sp, \at]
    .cfi_restore \kind\a
    .cfi_restore \kind\b
.endm

.macro begin_function name, frame
    .section .text.\name, "ax", %progbits
    .balign 64
    .global \name
    .hidden \name
    .type \name, %function
\name:
    .cfi_startproc
    sub sp, sp, \frame
    .cfi_def_cfa_offset \frame
.endm

.macro end_function name, frame
    add sp, sp, \frame
    .cfi_def_cfa_offset 0
    ret
    .cfi_endproc
    .size \name, . - \name
.endm

.macro point_to_constants register
    adrp \register, .Lround_constants
    add \register, \register, :lo12:.Lround_constants
.endm

#define AS_IT_IS(constant) constant

    .section .rodata.keccak, "a"
    .balign 8
.Lround_constants:
    .quad KECCAK_ROUND_CONSTANTS(AS_IT_IS)
    .quad 0 /* ends the loop */

    .section .note.GNU-stack, "", %progbits

#endif
