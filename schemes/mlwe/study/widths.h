/* The kernels of Table 7 of Shen, He, Liang, Wang and Zhao, "OSKR/OKAI": compression at each
 * modulus and width. Include a back end's compress.h first. */
#ifndef MLWE_STUDY_WIDTHS_H
#define MLWE_STUDY_WIDTHS_H

#include "kernel_forms.h"

#define EACH_WIDTH(f)                                                                              \
    f(3329, 4) f(3329, 5) f(3329, 10) f(3329, 11) f(7681, 3) f(7681, 4) f(7681, 9) f(7681, 10)

#define DEFINE_WIDTH(modulus, bits)                                                                \
    TO_BYTES(compress_q##modulus##_d##bits, N / 8 * (bits),                                        \
             compress(s->bytes, &s->a, bits, modulus, COMPRESS_FACTOR(bits, modulus)))             \
    FROM_BYTES(decompress_q##modulus##_d##bits, N / 8 * (bits),                                    \
               decompress(&s->a, s->bytes, bits, modulus))

#define WIDTH_KERNELS(modulus, bits)                                                               \
    TO_BYTES_KERNEL(compress_q##modulus##_d##bits, N / 8 * (bits)),                                \
        FROM_BYTES_KERNEL(decompress_q##modulus##_d##bits, N / 8 * (bits), 0, (modulus) - 1,       \
                          modulus),

EACH_WIDTH(DEFINE_WIDTH)

#endif
