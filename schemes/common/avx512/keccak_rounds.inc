/* Keccak-f[1600] with the lanes in registers 0 to 24, the column parities in 25 to 29, and 30 and
 * 31 as scratch. No round touches the stack. It is assembly because gcc 12, gcc 15 and clang 19
 * each spill secret lanes there when they have so few registers to spare.
 *
 * The includer defines V(n), register n at its width. */
#include "common/keccak_constants.h"

#define AS_IT_IS(constant) constant
#define EVERY_LANE \
    0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24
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

/* One row, whose first two lanes are in 30 and 31. */
.macro chi a, b, c, d, e
    copy 30, \a
    copy 31, \b
    logic CHI, \a, 31, \c
    logic CHI, \b, \c, \d
    logic CHI, \c, \d, \e
    logic CHI, \d, \e, 30
    logic CHI, \e, 30, 31
.endm

.macro iota round
    vpbroadcastq 8 * (\round)(%rax), V(30)
    vpxorq V(30), V(0), V(0)
.endm

/* Rounds `round` to 3 of four, with lane (x, y) in register `axy`.
 *
 * Rotations have half the ports of logic or fewer, so each row takes chi as soon as rho and pi have
 * gathered it, beside the rotations of the next. The row goes to the registers that it came from,
 * with each lane in its own column. After four rounds every lane is back in its register, as in
 * Bertoni, Daemen, Peeters, Van Assche and Van Keer, "Keccak implementation overview". */
.macro rounds round, a00, a10, a20, a30, a40, a01, a11, a21, a31, a41, a02, a12, a22, a32, a42, \
    a03, a13, a23, a33, a43, a04, a14, a24, a34, a44
    parity 26, \a10, \a11, \a12, \a13, \a14
    parity 29, \a40, \a41, \a42, \a43, \a44
    parity 27, \a20, \a21, \a22, \a23, \a24
    parity 25, \a00, \a01, \a02, \a03, \a04
    parity 28, \a30, \a31, \a32, \a33, \a34
    theta 29, 26, \a00, \a02, \a04, \a01, \a03
    theta 25, 27, \a11, \a13, \a10, \a12, \a14
    theta 26, 28, \a22, \a24, \a21, \a23, \a20
    theta 27, 29, \a33, \a30, \a32, \a34, \a31
    theta 28, 25, \a44, \a41, \a43, \a40, \a42

    copy \a00, 30
    rotate \a11, 44, 31
    rotate \a22, 43, \a22
    rotate \a33, 21, \a33
    rotate \a44, 14, \a44
    chi \a00, \a11, \a22, \a33, \a44
    iota \round

    rotate \a30, 28, 30
    rotate \a13, 45, \a30
    rotate \a41, 20, 31
    rotate \a24, 61, \a41
    rotate \a02, 3, \a24
    chi \a02, \a13, \a24, \a30, \a41

    rotate \a10, 1, 30
    rotate \a21, 6, 31
    rotate \a32, 25, \a21
    rotate \a43, 8, \a32
    rotate \a04, 18, \a43
    chi \a04, \a10, \a21, \a32, \a43

    rotate \a40, 27, 30
    rotate \a34, 56, \a40
    rotate \a23, 15, \a34
    rotate \a12, 10, \a23
    rotate \a01, 36, 31
    chi \a01, \a12, \a23, \a34, \a40

    rotate \a20, 62, 30
    rotate \a42, 39, \a20
    rotate \a14, 2, \a42
    rotate \a31, 55, 31
    rotate \a03, 41, \a31
    chi \a03, \a14, \a20, \a31, \a42

    .if \round < 3
    rounds (\round + 1), \a00, \a11, \a22, \a33, \a44, \
        \a02, \a13, \a24, \a30, \a41, \
        \a04, \a10, \a21, \a32, \a43, \
        \a01, \a12, \a23, \a34, \a40, \
        \a03, \a14, \a20, \a31, \a42
    .endif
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
    .irp i, EVERY_LANE
    \move \i * \bytes(%rdi), V(\i)
    .endr
    lea .Lround_constants(%rip), %rax
    mov $24 / 4, %ecx
1:
    rounds 0, EVERY_LANE
    add $4 * 8, %rax
    dec %ecx
    jnz 1b
    .irp i, EVERY_LANE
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
