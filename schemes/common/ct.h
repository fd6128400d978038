/* Constant-time helpers. Lengths are public; contents and masks are secret. */
#ifndef KEMBENCH_CT_H
#define KEMBENCH_CT_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Hides a value from the optimiser, which otherwise turns a two-valued mask into a branch. */
static inline uint32_t ct_barrier(uint32_t value) {
    __asm__("" : "+r"(value));
    return value;
}

/* 0xFF if the strings differ, else 0. */
static inline uint8_t ct_differ(const uint8_t *a, const uint8_t *b, size_t length) {
    uint8_t difference = 0;
    for (size_t i = 0; i < length; i++) {
        difference |= a[i] ^ b[i];
    }
    return (uint8_t)ct_barrier((0 - ct_barrier(difference)) >> 8);
}

/* Replaces `to` by `from` where mask is 0xFF, and keeps it where mask is 0. */
static inline void ct_move(uint8_t *to, const uint8_t *from, size_t length, uint8_t mask) {
    for (size_t i = 0; i < length; i++) {
        to[i] ^= mask & (to[i] ^ from[i]);
    }
}

/* A memset that survives dead-store elimination. The length is hidden so that libc's vector code
 * runs: for a known length gcc emits `rep stos`, which is slow to start. */
static inline void ct_wipe(void *secret, size_t length) {
    __asm__("" : "+r"(length));
    memset(secret, 0, length);
    __asm__ volatile("" : : "r"(secret) : "memory");
}

#endif
