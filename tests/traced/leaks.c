/* The toy with a leak of each kind in each operation. Every function takes the value that it
 * shows, and a secret that it keeps beside that value without showing it. The clean twin shows
 * public values. */
#include <cpuid.h>
#include <immintrin.h>
#include <string.h>
#include <sys/random.h>
#include <valgrind/memcheck.h>

#include "common/compiler.h"
#include "common/kem.h"

static int32_t table[512];
static volatile int32_t sink;

static NEVER_INLINE void branch(uint32_t shown, uint32_t hidden) {
    __asm__ volatile("test $1, %0\n jz 1f\n nop\n1:" : : "r"(shown | hidden << 8) : "cc");
}

/* No run takes it. */
static NEVER_INLINE void rare_branch(uint32_t shown) {
    __asm__ volatile("cmp $0x1234567, %0\n jne 1f\n nop\n1:" : : "r"(shown * 0x1234567 + 1) : "cc");
}

#if defined(GUARDED)
/* A run that is made to go the other way loads from address 0. */
static NEVER_INLINE void guard(uint32_t shown) {
    const uintptr_t valid = (uintptr_t)table & (0 - (uintptr_t)(shown & 1));
    for (uintptr_t i = 0; i < 2; i++) {
        const uintptr_t address = i == 0 ? valid : valid ^ (uintptr_t)table;
        __asm__ volatile("test %0, %0\n jz 1f\n mov (%0), %%eax\n1:"
                         :
                         : "r"(address)
                         : "eax", "cc");
    }
}
#endif

static NEVER_INLINE void index_table(uint32_t shown) {
    sink = table[shown]; /* the planted index */
}

static NEVER_INLINE void compare_memory(uint32_t shown) {
    static int (*const volatile compare)(const void *, const void *, size_t) = memcmp;
    sink = compare(&shown, table, sizeof shown);
}

static NEVER_INLINE void divide(uint32_t shown, uint64_t hidden) {
    uint64_t low = shown | hidden << 32;
    uint64_t high = hidden << 32;
    __asm__ volatile("divl %k2" : "+a"(low), "+d"(high) : "r"(3329 | hidden << 32) : "cc");
}

static NEVER_INLINE void divide_real(uint32_t shown, uint32_t hidden) {
    __m128d pair = _mm_cvtepi32_pd(_mm_setr_epi32((int)shown, (int)hidden, 0, 0));
    __asm__ volatile("divsd %1, %0" : "+x"(pair) : "x"(_mm_set1_pd(3)));
}

static NEVER_INLINE void take_root(uint32_t shown, uint32_t hidden) {
    __m128 result = _mm_cvtepi32_ps(_mm_set1_epi32((int)hidden));
    __asm__ volatile("sqrtss %1, %0" : "+x"(result) : "x"((float)shown));
}

static NEVER_INLINE void gather(uint32_t shown, uint32_t hidden) {
    const __m256i indices = _mm256_setr_epi32(0, (int)hidden, 2, 3, 4, 5, 6, (int)shown);
    __m256i mask = _mm256_setr_epi32(-1, 0, -1, -1, -1, -1, -1, -1);
    __m256i result = _mm256_setzero_si256();
    __asm__ volatile("vpgatherdd %1, (%2,%3,4), %0"
                     : "+&x"(result), "+&x"(mask)
                     : "r"(table), "x"(indices)
                     : "memory");
}

static NEVER_INLINE void masked_load(uint32_t shown, uint32_t hidden) {
    const __m256i mask = _mm256_setr_epi32((int)hidden, 0, 0, 0, 0, 0, 0, (int)(shown << 31));
    __m256i result;
    __asm__ volatile("vpmaskmovd %2, %1, %0" : "=x"(result) : "x"(mask), "m"(table));
}

#if defined(AVX512)
#define WIDE __attribute__((target("avx512f,avx512bw")))

static WIDE NEVER_INLINE void wide_gather(uint32_t shown, uint32_t hidden) {
    __m512i indices = _mm512_maskz_set1_epi32(0x8000, (int)shown);
    indices = _mm512_mask_set1_epi32(indices, 1, (int)hidden);
    __asm__ volatile("vmovdqa32 %0, %%zmm13\n kmovw %1, %%k3\n"
                     "vpgatherdd (%2,%%zmm13,4), %%zmm1%{%%k3%}"
                     :
                     : "v"(indices), "r"(0xFFFE), "r"(table)
                     : "xmm1", "xmm13", "k3", "memory");
}

static WIDE NEVER_INLINE void wide_scatter(uint32_t shown) {
    int64_t memory[256];
    const __m512i indices = _mm512_maskz_set1_epi64(0x80, shown);
    __asm__ volatile("kxnorw %%k1, %%k1, %%k1\n vpscatterqq %2, (%1,%0,8)%{%%k1%}"
                     :
                     : "v"(indices), "r"(memory), "v"(_mm512_setzero_si512())
                     : "k1", "memory");
}

/* Arithmetic under a secret mask is no leak, even with an operand in memory. */
static WIDE NEVER_INLINE void wide_masked_load(uint32_t shown, uint32_t hidden) {
    __m512i result;
    __asm__ volatile("vmovdqu8 %3, %0%{%1%}%{z%}\n vpaddd %3, %0, %0%{%2%}"
                     : "=&v"(result)
                     : "Yk"((uint64_t)shown << 56), "Yk"((uint16_t)hidden), "m"(table));
}

static WIDE NEVER_INLINE void wide_branch(uint32_t shown) {
    __asm__ volatile("kortestw %0, %0\n jz 1f\n nop\n1:" : : "Yk"((uint16_t)(shown | 256)) : "cc");
}

static WIDE NEVER_INLINE void wide_divide(uint32_t shown, uint32_t hidden) {
    __m512i values = _mm512_mask_set1_epi32(_mm512_set1_epi32((int)hidden), 0x8000, (int)shown);
    __asm__ volatile("vcvtdq2ps %0, %0\n vdivps %0, %0, %0%{%1%}"
                     : "+v"(values)
                     : "Yk"((uint16_t)0x8000));
}

static WIDE NEVER_INLINE void wide_root(uint32_t shown, uint32_t hidden) {
    __m512i values = _mm512_mask_set1_epi32(_mm512_set1_epi32((int)hidden), 0x8000, (int)shown);
    __asm__ volatile("vcvtdq2ps %0, %0\n vsqrtps %0, %0%{%1%}"
                     : "+v"(values)
                     : "Yk"((uint16_t)0x8000));
}
#endif

#if defined(CHOICE)
static NEVER_INLINE void copy_if(volatile uint8_t out[32], const uint8_t *in, unsigned bit) {
    for (size_t i = 0; i < 32; i++) {
        out[i] = in[i] & (uint8_t)(0 - bit);
    }
}

/* One of the two copies equals pk, and yet both tell the secret bit. */
static void show_choice(const uint8_t *pk, unsigned bit) {
    volatile uint8_t copies[2][32];
    copy_if(copies[0], pk, bit);
    copy_if(copies[1], pk, !bit);
    index_table(copies[0][20]);
    divide(copies[1][20], 0);
}
#endif

static int takes_this_path(void) {
#if defined(DISPATCH) /* on a bit of CPUID that valgrind hides */
    unsigned words[4] = {0};
    __get_cpuid_count(7, 0, &words[0], &words[1], &words[2], &words[3]);
    return (words[1] & DISPATCH) != 0;
#else
    return 1;
#endif
}

static void show(uint8_t secret, uint8_t public) {
#if defined(SHA)
    __asm__ volatile("sha256msg1 %%xmm1, %%xmm1" : : : "xmm1");
#endif
#if defined(LONG_BLOCK)
    __asm__ volatile(".rept 120; vpmulhrsw %%ymm1, %%ymm2, %%ymm2; .endr" : : : "xmm2");
#endif
#if defined(LEAKY) || defined(DECLASSIFIED)
    uint8_t shown = secret;
    (void)public;
#else
    uint8_t shown = public;
#endif
#if defined(DECLASSIFIED)
    VALGRIND_MAKE_MEM_DEFINED(&shown, 1);
#elif defined(UNREPEATABLE)
    uint8_t noise[8];
    sink = (int32_t)getrandom(noise, sizeof noise, 0);
    for (size_t i = 0; i < sizeof noise; i++) {
        index_table(noise[i]);
    }
#endif
    if (!takes_this_path()) {
        return;
    }
    branch(shown, secret);
    rare_branch(shown);
#if defined(GUARDED)
    guard(shown);
#endif
    index_table(shown);
    compare_memory(shown);
    divide(shown, secret);
    divide_real(shown, secret);
    take_root(shown, secret);
    gather(shown, secret);
    masked_load(shown, secret);
#if defined(AVX512)
    wide_gather(shown, secret);
    wide_scatter(shown);
    wide_masked_load(shown, secret);
    wide_branch(shown);
    wide_divide(shown, secret);
    wide_root(shown, secret);
#endif
    __asm__ volatile("" : : "r"(table) : "memory"); /* no call above becomes a jump */
}

int toy_keypair(unsigned char *pk, unsigned char *sk);
int toy_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk);
int toy_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk);

int toy_keypair(unsigned char *pk, unsigned char *sk) {
    const int status = crypto_kem_keypair(pk, sk);
#if defined(CHOICE)
    show_choice(pk, sk[0] & 1U);
#endif
    show(sk[0], pk[0]); /* nothing declassifies pk */
    return status;
}

int toy_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk) {
    const int status = crypto_kem_enc(ct, ss, pk);
    show(ss[0], pk[0]);
    return status;
}

int toy_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk) {
    show(sk[0], ct[0]);
    return crypto_kem_dec(ss, ct, sk);
}
