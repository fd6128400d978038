/* Faults in the use of memory and of state. */
#ifndef TOY_ACCESSES_H
#define TOY_ACCESSES_H

#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>

#include "common/compiler.h"
#include "common/ct.h"
#include "faults.h"

/* Hides where a pointer leads, so that the compiler keeps the access. */
static void *opaque(const void *pointer) {
    __asm__ volatile("" : "+r"(pointer) : : "memory");
    return (void *)pointer;
}

static void keep(uint64_t value) {
    __asm__ volatile("" : : "r"(value));
}

static NEVER_INLINE void use_stack(void) {
    uint8_t frame[PLANTED(OUTGROWS_THREAD_STACK) ? 200000 : 50000];
    ct_wipe(frame, sizeof frame);
}

/* Deeper than the harness's own calls reach. */
static NEVER_INLINE uint8_t stale_byte(void) {
    uint8_t frame[20000];
    return *(volatile uint8_t *)opaque(frame);
}

static void stray(uint8_t *ct, uint8_t *ss, const uint8_t *pk) {
    static const uint8_t table[BYTES] = {1};
    if (PLANTED(WRITES_BEFORE_START)) {
        ct[-3] = (uint8_t)~ct[-3];
    }
    if (PLANTED(READS_PAST_END)) {
        keep(pk[BYTES]); /* the planted read */
    }
    if (PLANTED(READS_BEFORE_START)) {
        keep(pk[-1]);
    }
    if (PLANTED(READS_PAST_TABLE)) {
        keep(((const uint8_t *)opaque(table))[BYTES]); /* the planted overrun */
    }
    if (PLANTED(RESTORES_INPUT)) {
        *(volatile uint8_t *)opaque(pk) = pk[0];
    }
    if (PLANTED(MISALIGNED_WORD)) {
        keep(*(const uint64_t *)opaque(pk)); /* the planted cast */
    }
    if (PLANTED(XORS_UNINITIALISED)) {
        ss[0] ^= stale_byte();
        ss[0] ^= stale_byte();
    }
#if defined(__x86_64__)
    if (PLANTED(ALIGNED_LOAD)) {
        __asm__ volatile("movaps (%0), %%xmm0" : : "r"(pk) : "xmm0", "memory");
    }
    if (PLANTED(ASSEMBLY_READS_PAST_BLOCK)) {
        void *block = calloc(1, 24);
        __asm__ volatile("movups 16(%0), %%xmm0" : : "r"(block) : "xmm0", "memory");
        free(block);
    }
#endif
}

/* Returns the key that dec is to use. */
static const uint8_t *keep_state(const uint8_t *sk) {
    static volatile uint8_t seen[256];
    static uint8_t shared[BYTES];
    static _Thread_local uint8_t cached[BYTES];
    static _Thread_local const uint8_t *cached_from;
    if (PLANTED(REMEMBERS_KEYS) && !seen[sk[0]]) {
        seen[sk[0]] = true; /* the planted global */
    }
    if (PLANTED(SHARES_SCRATCH)) {
        memcpy(shared, sk, BYTES);
        sched_yield(); /* so that the race is lost on one core too */
        return opaque(shared);
    }
    if (PLANTED(CACHES_KEY_BY_ADDRESS) && cached_from != sk) {
        cached_from = sk;
        memcpy(cached, sk, BYTES);
    }
    return PLANTED(CACHES_KEY_BY_ADDRESS) ? cached : sk;
}

/* Faults that only a ciphertext made on purpose will meet. */
static void stumble(const uint8_t *ct) {
    int32_t sum = 0;
    for (size_t i = 0; i < CT_BYTES; i++) {
        sum += ct[i];
    }
    while (PLANTED(HANGS_ON_ZEROS) && sum == 0) {
        keep(0);
    }
    if (PLANTED(CRASHES_ON_ONES) && sum == 0xFF * CT_BYTES) {
        abort();
    }
    if (PLANTED(CRASHES_ON_HALF_MODULUS) && memcmp(ct, "\x00\x08\x80\x00\x08\x80", 6) == 0) {
        abort();
    }
    if (PLANTED(OVERFLOWS_ON_EXTREMES)) {
        const volatile int32_t scaled = sum * 140000;
        (void)scaled;
    }
    if (PLANTED(TRUSTS_TAGGED_LENGTH) && ct[0] == 'L' && ct[1] == 'E' && ct[2] == 'N') {
        keep(ct[ct[3] | CT_BYTES]); /* the planted length */
    }
}

#endif
