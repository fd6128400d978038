/* The alignment of arrays that `lanes` are loaded from. It is the same in every file of a plug-in,
 * also in one that a narrower back end supplies. */
#ifndef KEMBENCH_SIMD_ALIGNMENT_H
#define KEMBENCH_SIMD_ALIGNMENT_H

#ifdef KEMBENCH_AVX512
#define VECTOR_ALIGNMENT 64
#else
#define VECTOR_ALIGNMENT 32
#endif

#endif
