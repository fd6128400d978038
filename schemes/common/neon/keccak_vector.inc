/* Keccak's steps on two states, one in each half of a vector. With the SHA-3 extension each step is
 * one instruction. Without it a step takes two or three, and v31 holds what lies between them. */
#include "common/neon/keccak_round.inc"

#ifdef __ARM_FEATURE_SHA3

.macro vector_xor3 to, a, b, c
    eor3 v\to\().16b, v\a\().16b, v\b\().16b, v\c\().16b
.endm

.macro vector_theta_effect to, a, b
    rax1 v\to\().2d, v\a\().2d, v\b\().2d
.endm

.macro xor_and_rotate to, d, a, r
    xar v\to\().2d, v\d\().2d, v\a\().2d, (64 - \r)
.endm

.macro vector_chi to, a, b, c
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

.macro vector_xor3 to, a, b, c
    xor2 31, \b, \c
    xor2 \to, \a, 31
.endm

.macro vector_theta_effect to, a, b
    rotate 31, \b, 1
    xor2 \to, \a, 31
.endm

.macro xor_and_rotate to, d, a, r
    xor2 31, \d, \a
    rotate \to, 31, \r
.endm

.macro vector_chi to, a, b, c
    bic v31.16b, v\c\().16b, v\b\().16b
    xor2 \to, \a, 31
.endm

#endif

.macro xor2 to, a, b
    eor v\to\().16b, v\a\().16b, v\b\().16b
.endm

.macro vector_xor_rotate to, d, a, r
    .if \r == 0
        xor2 \to, \d, \a
    .else
        xor_and_rotate \to, \d, \a, \r
    .endif
.endm

/* Iota ends a round, and moves its pointer on to the next constant. */
.macro vector_iota pointer
    ld1r {v31.2d}, [\pointer], 8
    xor2 A00, A00, 31
.endm

/* `action` is save or restore. They take 64 bytes of the frame. */
.macro vector_kept action, at
    \action d, 8, 9, \at
    \action d, 10, 11, (\at + 16)
    \action d, 12, 13, (\at + 32)
    \action d, 14, 15, (\at + 48)
.endm
