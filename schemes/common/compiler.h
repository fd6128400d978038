/* The compiler extensions that scheme code relies on; gcc and clang have them all. */
#ifndef KEMBENCH_COMPILER_H
#define KEMBENCH_COMPILER_H

/* For helpers whose width or layer argument must be folded at compile time. */
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))
#define UNROLL _Pragma("GCC unroll 32")

#endif
