/* The sponge construction as steps between permutations, for the back ends of keccak.h.
 * A state's word i is words[i * stride], so the same steps serve one way of an interleaved state.
 */
#ifndef KEMBENCH_KECCAK_SPONGE_H
#define KEMBENCH_KECCAK_SPONGE_H

#include <string.h>

#include "common/bytes.h"
#include "common/compiler.h"
#include "common/keccak.h"
#include "common/keccak_f1600.h"

/* SHAKE128 has the largest rate. */
enum { KECCAK_BLOCK_BYTES = SHAKE128_RATE + KECCAK_SINK_SLACK };

/* Room for such a block in whole vectors of up to 64 bytes. */
typedef uint8_t keccak_block[(KECCAK_BLOCK_BYTES + 63) / 64 * 64];

/* A set of the ways of an interleaved state. */
typedef uint32_t keccak_ways;

typedef struct {
    keccak_job rest; /* the input not yet absorbed and the output not yet written */
    bool padded;
} keccak_sponge;

static ALWAYS_INLINE size_t keccak_rate(const keccak_sponge *sponge) {
    return (size_t)sponge->rest.function & 0xFF;
}

static ALWAYS_INLINE void keccak_xor_byte(uint64_t *words, size_t stride, size_t at, uint8_t byte) {
    words[at / 8 * stride] ^= (uint64_t)byte << (at % 8 * 8);
}

/* Absorbs as much of `in` as fits between `at` and `rate`; returns the new position. */
static ALWAYS_INLINE size_t keccak_xor_span(uint64_t *words, size_t stride, size_t at, size_t rate,
                                            byte_span *in) {
    const size_t length = in->length < rate - at ? in->length : rate - at;
    const size_t end = at + length;
    const uint8_t *next = in->bytes;
    for (; at < end && at % 8 != 0; at++) {
        keccak_xor_byte(words, stride, at, *next++);
    }
    for (; at + 8 <= end; at += 8, next += 8) {
        words[at / 8 * stride] ^= load_le64(next);
    }
    for (; at < end; at++) {
        keccak_xor_byte(words, stride, at, *next++);
    }
    in->bytes = next;
    in->length -= length;
    return end;
}

static ALWAYS_INLINE void keccak_zero(uint64_t *words, size_t stride) {
    UNROLL
    for (size_t i = 0; i < KECCAK_WORDS; i++) {
        words[i * stride] = 0;
    }
}

static ALWAYS_INLINE void keccak_start(keccak_sponge *sponge, uint64_t *words, size_t stride,
                                       const keccak_job *job) {
    sponge->rest = *job;
    sponge->padded = false;
    keccak_zero(words, stride);
}

static ALWAYS_INLINE void keccak_xor_words(uint64_t *words, size_t stride, const uint8_t *in,
                                           size_t from, size_t to) {
    UNROLL
    for (size_t at = from; at < to; at += 8) {
        uint64_t word = load_le64(in + at);
        __asm__("" : "+r"(word)); /* a vector load would wait for the permutation's last stores */
        words[at / 8 * stride] ^= word;
    }
}

/* Most blocks lie whole within one span, and need no loop. */
static ALWAYS_INLINE void keccak_xor_block(uint64_t *words, size_t stride, size_t rate,
                                           byte_span *in) {
    enum { SMALL = SHA3_512 & 0xFF, MEDIUM = SHA3_256 & 0xFF };
    keccak_xor_words(words, stride, in->bytes, 0, SMALL);
    if (rate > SMALL) {
        keccak_xor_words(words, stride, in->bytes, SMALL, MEDIUM);
    }
    if (rate > MEDIUM) {
        keccak_xor_words(words, stride, in->bytes, MEDIUM, SHAKE128_RATE);
    }
    in->bytes += rate;
    in->length -= rate;
}

/* The step before a permutation: absorbs the next block, if any is left. */
static ALWAYS_INLINE void keccak_absorb(keccak_sponge *sponge, uint64_t *words, size_t stride) {
    if (sponge->padded) {
        return;
    }
    const size_t rate = keccak_rate(sponge);
    byte_span *next = &sponge->rest.in[sponge->rest.in[0].length == 0];
    if (next->length >= rate) {
        keccak_xor_block(words, stride, rate, next);
        return;
    }
    size_t at = keccak_xor_span(words, stride, 0, rate, &sponge->rest.in[0]);
    at = keccak_xor_span(words, stride, at, rate, &sponge->rest.in[1]);
    if (at < rate) {
        keccak_xor_byte(words, stride, at, (uint8_t)(sponge->rest.function >> 8));
        keccak_xor_byte(words, stride, rate - 1, 0x80);
        sponge->padded = true;
    }
}

/* A back end defines KECCAK_COPY_BYTES if wider copies, such as the C library's, would slow down
 * the permutation after them. */
static ALWAYS_INLINE void keccak_copy_output(uint8_t *out, const uint8_t *block, size_t length) {
#ifdef KECCAK_COPY_BYTES
    for (; length >= KECCAK_COPY_BYTES; length -= KECCAK_COPY_BYTES) {
        memcpy(out, block, KECCAK_COPY_BYTES);
        out += KECCAK_COPY_BYTES;
        block += KECCAK_COPY_BYTES;
        __asm__("" : "+r"(out)); /* or the loop becomes one copy again */
    }
    if (length == 0) {
        return;
    }
#endif
    __asm__("" : "+r"(length)); /* as in ct_wipe: for a bounded length gcc emits `rep movs` */
    memcpy(out, block, length);
}

/* The step after a permutation, once the sponge is padded: hands out `block`, which is the start of
 * the state as bytes, and returns whether the job is done. */
static ALWAYS_INLINE bool keccak_squeeze(keccak_sponge *sponge,
                                         const uint8_t block[KECCAK_BLOCK_BYTES]) {
    keccak_job *rest = &sponge->rest;
    if (rest->sink != NULL) {
        return !rest->sink(rest->out, block);
    }
    const size_t rate = keccak_rate(sponge);
    const size_t length = rest->out_length < rate ? rest->out_length : rate;
    keccak_copy_output((uint8_t *)rest->out, block, length);
    rest->out = (uint8_t *)rest->out + length;
    rest->out_length -= length;
    return rest->out_length == 0;
}

/* Runs a started sponge to its end on the single permutation, and wipes the state. */
void keccak_finish(keccak_sponge *sponge, keccak_state *state);

/* A hash of one span that is still being written. Begin it with keccak_start, and end it with
 * keccak_finish. */
typedef struct {
    keccak_state state;
    keccak_sponge sponge;
} keccak_guest;

/* Runs `jobs` of the batch, which may wait for each other and for jobs that have run. Meanwhile a
 * vector back end lends one way to the guest, if there is one, for its blocks before `written`. */
void keccak_run_beside(const keccak_batch *batch, keccak_jobs jobs, keccak_guest *guest,
                       const uint8_t *written);

#endif
