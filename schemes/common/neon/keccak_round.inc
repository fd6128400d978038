/* A round of Keccak-f[1600] (FIPS 202, section 3.3) on 31 registers, for the assembler. It has no
 * move and no spill, where gcc and clang need up to half as many instructions again.
 *
 * The steps are those that Arm's SHA-3 extension has as instructions. The includer defines them as
 * macros on the numbers of registers:
 *
 *   xor3 to, a, b, c           a ^ b ^ c
 *   theta_effect to, a, b      a ^ (b rotated left by 1)
 *   xor_rotate to, d, a, r     d ^ a, rotated left by r
 *   chi to, a, b, c            a ^ (~b & c); it may use the register SPARE
 */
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
    xor3 C0, A00, A01, A02
    xor3 C2, A20, A21, A22
    xor3 C4, A40, A41, A42
    xor3 C1, A10, A11, A12
    xor3 C3, A30, A31, A32
    xor3 C0, C0, A03, A04
    xor3 C2, C2, A23, A24
    xor3 C4, C4, A43, A44
    xor3 C1, C1, A13, A14
    xor3 C3, C3, A33, A34
    theta_effect D1, C0, C2
    theta_effect D3, C2, C4
    theta_effect D0, C4, C1
    theta_effect D2, C1, C3
    theta_effect D4, C3, C0
.endm

/* The rest of theta, then rho with the offsets of Table 2, and pi, which sends lane (x, y) to
 * (y, 2x + 3y). Each lane goes to the register that the step before has freed. That is its own for
 * x >= 2, and else the one where chi_rows looks for it. */
.macro rho_pi
    xor_rotate B04, D2, A20, 62
    xor_rotate A20, D2, A22, 43
    xor_rotate A22, D3, A32, 25
    xor_rotate A32, D4, A43, 8
    xor_rotate A43, D3, A34, 56
    xor_rotate A34, D0, A03, 41
    xor_rotate A03, D3, A30, 28
    xor_rotate A30, D3, A33, 21
    xor_rotate A33, D2, A23, 15
    xor_rotate A23, D1, A12, 10
    xor_rotate A12, D1, A11, 44
    xor_rotate A11, D2, A21, 6
    xor_rotate A21, D0, A02, 3
    xor_rotate A02, D0, A00, 0
    xor_rotate B14, D3, A31, 55
    xor_rotate A31, D1, A13, 45
    xor_rotate A13, D4, A41, 20
    xor_rotate A41, D2, A24, 61
    xor_rotate A24, D4, A42, 39
    xor_rotate A42, D0, A04, 18
    xor_rotate A04, D4, A40, 27
    xor_rotate A40, D4, A44, 14
    xor_rotate A44, D1, A14, 2
    xor_rotate A14, D0, A01, 36
    xor_rotate A01, D1, A10, 1
.endm

/* With its first two inputs in other registers, a row needs no copy. */
.macro chi_row b0, b1, a0, a1, a2, a3, a4
    chi \a0, \b0, \b1, \a2
    chi \a1, \b1, \a2, \a3
    chi \a2, \a2, \a3, \a4
    chi \a3, \a3, \a4, \b0
    chi \a4, \a4, \b0, \b1
.endm

.macro chi_rows
    chi_row A02, A12, A00, A10, A20, A30, A40
    chi_row A01, A11, A02, A12, A22, A32, A42
    chi_row A03, A13, A01, A11, A21, A31, A41
    chi_row A04, A14, A03, A13, A23, A33, A43
    chi_row B04, B14, A04, A14, A24, A34, A44
.endm

#define AS_IT_IS(constant) constant

    .section .rodata
    .balign 8
.Lround_constants:
    .quad KECCAK_ROUND_CONSTANTS(AS_IT_IS)
    .quad 0 /* ends the loop */

    .section .note.GNU-stack, "", %progbits
