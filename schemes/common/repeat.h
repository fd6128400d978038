/* REPEAT_n(f, i) is the initialiser list f(i), f(i + 1), ..., f(i + n - 1). */
#ifndef KEMBENCH_REPEAT_H
#define KEMBENCH_REPEAT_H

#define REPEAT_4(f, i) f(i), f((i) + 1), f((i) + 2), f((i) + 3)
#define REPEAT_8(f, i) REPEAT_4(f, i), REPEAT_4(f, (i) + 4)
#define REPEAT_16(f, i) REPEAT_8(f, i), REPEAT_8(f, (i) + 8)
#define REPEAT_32(f, i) REPEAT_16(f, i), REPEAT_16(f, (i) + 16)
#define REPEAT_64(f, i) REPEAT_32(f, i), REPEAT_32(f, (i) + 32)
#define REPEAT_128(f, i) REPEAT_64(f, i), REPEAT_64(f, (i) + 64)
#define REPEAT_256(f, i) REPEAT_128(f, i), REPEAT_128(f, (i) + 128)

#endif
