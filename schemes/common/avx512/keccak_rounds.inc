/* Keccak-f[1600] with lane (x, y) in register x + 5y, the column parities in 25 to 29, and 30 and
 * 31 as scratch. No round touches the stack. It is assembly because gcc 12, gcc 15 and clang 19
 * each spill secret lanes there when they have so few registers to spare.
 *
 * The includer defines V(n), register n at its width. */
#include "common/keccak_constants.h"

#define AS_IT_IS(constant) constant
#define XOR3 $0x96 /* the truth table of a ^ b ^ c */
#define CHI $0xD2  /* and of a ^ (~b & c) */

.macro logic table, a, b, c
    vpternlogq \table, V(\c), V(\b), V(\a)
.endm

.macro copy from, to
    vmovdqa64 V(\from), V(\to)
.endm

.macro rotate from, bits, to
    vprolq $(\bits), V(\from), V(\to)
.endm

.macro parity sum, a, b, c, d, e
    copy \a, \sum
    logic XOR3, \sum, \b, \c
    logic XOR3, \sum, \d, \e
.endm

.macro theta left, right, column:vararg
    rotate \right, 1, 30
    .irp a, \column
    logic XOR3, \a, \left, 30
    .endr
.endm

/* Algorithms 2 and 3 of FIPS 202. pi sends lane (x, y) to (y, 2x + 3y), in one cycle that starts at
 * (1, 0), and step t of it rotates by (t + 1)(t + 2) / 2. Backwards, it needs one spare register. */
.macro rho_pi
    rotate 6, 44, 30
    rotate 9, 20, 6
    rotate 22, 61, 9
    rotate 14, 39, 22
    rotate 20, 18, 14
    rotate 2, 62, 20
    rotate 12, 43, 2
    rotate 13, 25, 12
    rotate 19, 8, 13
    rotate 23, 56, 19
    rotate 15, 41, 23
    rotate 4, 27, 15
    rotate 24, 14, 4
    rotate 21, 2, 24
    rotate 8, 55, 21
    rotate 16, 45, 8
    rotate 5, 36, 16
    rotate 3, 28, 5
    rotate 18, 21, 3
    rotate 17, 15, 18
    rotate 11, 10, 17
    rotate 7, 6, 11
    rotate 10, 3, 7
    rotate 1, 1, 10
    copy 30, 1
.endm

.macro chi a, b, c, d, e
    copy \a, 30
    copy \b, 31
    logic CHI, \a, \b, \c
    logic CHI, \b, \c, \d
    logic CHI, \c, \d, \e
    logic CHI, \d, \e, 30
    logic CHI, \e, 30, 31
.endm

/* void name(uint64_t *words), where `move` takes a lane to or from memory, one every `bytes`. */
.macro permutation name, move, bytes
    .text
    .globl \name
    .hidden \name
    .type \name, @function
    .balign 64
\name:
    .cfi_startproc
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24
    \move \i * \bytes(%rdi), V(\i)
    .endr
    lea .Lround_constants(%rip), %rax
    mov $24, %ecx
1:
    parity 25, 0, 5, 10, 15, 20
    parity 26, 1, 6, 11, 16, 21
    parity 27, 2, 7, 12, 17, 22
    parity 28, 3, 8, 13, 18, 23
    parity 29, 4, 9, 14, 19, 24
    theta 29, 26, 0, 5, 10, 15, 20
    theta 25, 27, 1, 6, 11, 16, 21
    theta 26, 28, 2, 7, 12, 17, 22
    theta 27, 29, 3, 8, 13, 18, 23
    theta 28, 25, 4, 9, 14, 19, 24
    rho_pi
    chi 0, 1, 2, 3, 4
    chi 5, 6, 7, 8, 9
    chi 10, 11, 12, 13, 14
    chi 15, 16, 17, 18, 19
    chi 20, 21, 22, 23, 24
    vpbroadcastq (%rax), V(30)
    vpxorq V(30), V(0), V(0)
    add $8, %rax
    dec %ecx
    jnz 1b
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24
    \move V(\i), \i * \bytes(%rdi)
    .endr
    vzeroupper
    ret
    .cfi_endproc
    .size \name, . - \name

    .section .rodata
    .balign 8
.Lround_constants:
    .quad KECCAK_ROUND_CONSTANTS(AS_IT_IS)

    .section .note.GNU-stack, "", @progbits
.endm
