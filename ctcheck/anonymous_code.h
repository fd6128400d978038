/* Making callgrind's counts exact on Arm.
 *
 * Callgrind gives an instruction as an offset in the library of the function that it believes to be
 * running. On Arm it takes each plain branch for a call, and so misses returns: the rest of a
 * caller is then listed under the library of its callee. For code that comes from no file it gives
 * whole addresses, which leave no doubt. */
#ifndef KEMBENCH_ANONYMOUS_CODE_H
#define KEMBENCH_ANONYMOUS_CODE_H

/* Under valgrind on Arm, replaces the code of each loaded library but libc with a copy at the same
 * address, and logs where that lies. Elsewhere it does nothing. */
void make_code_anonymous(void);

#endif
