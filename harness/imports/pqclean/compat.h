/* PQClean's portability macros, for a scheme's folder without its tree. */
#ifndef KEMBENCH_PQCLEAN_COMPAT_H
#define KEMBENCH_PQCLEAN_COMPAT_H

#define PQCLEAN_VLA(type, name, count) type name[count]
#define PQCLEAN_PREVENT_BRANCH_HACK(value) __asm__("" : "+r"(value));

#endif
