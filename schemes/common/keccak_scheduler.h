/* keccak_run for any width: list scheduling of a batch onto the ways of a wide permutation. A way
 * that falls free takes the first job whose inputs are ready.
 *
 * A back end's keccak_batch.c includes this file, having defined:
 *
 *   KECCAK_WAYS        the width
 *   keccak_wide_state  a struct with 2 KECCAK_WORDS KECCAK_WAYS `words`. Word i of way w is
 *                      words[i KECCAK_WAYS + w], and the second half is scratch.
 *   keccak_f1600_wide  the permutation of all ways; the single one is the keccak_f1600 it links
 *   KECCAK_WIDE_FROM   the number of busy ways from which that beats single permutations
 *   KECCAK_TRANSPOSE   optional: a faster function for keccak_transpose
 *
 * There is no include guard, so that a test can take several widths. */
#include <assert.h>

#include "common/ct.h"
#include "common/keccak.h"
#include "common/keccak_sponge.h"

static_assert(sizeof(keccak_block) <= sizeof(uint64_t) * KECCAK_WORDS,
              "the blocks must fit in the scratch words");
static_assert(KECCAK_WIDE_FROM >= 1, "a permutation of no busy way cannot pay");

typedef struct {
    keccak_wide_state state;
    keccak_sponge sponges[KECCAK_WAYS];
    keccak_jobs running[KECCAK_WAYS]; /* the job of each way; empty when it is free */
    keccak_jobs waiting;
    keccak_jobs done;
} keccak_schedule;

static void keccak_assign(keccak_schedule *s, const keccak_batch *batch, size_t way) {
    for (keccak_jobs left = s->waiting; left != 0; left &= left - 1) {
        const int index = __builtin_ctz(left);
        if ((batch->jobs[index].after & ~s->done) == 0) {
            s->running[way] = (keccak_jobs)1 << index;
            s->waiting ^= s->running[way];
            keccak_start(&s->sponges[way], s->state.words + way, KECCAK_WAYS, &batch->jobs[index]);
            return;
        }
    }
}

static void keccak_retire(keccak_schedule *s, size_t way) {
    s->done |= s->running[way];
    s->running[way] = 0;
}

/* No other job can start until one ends, so this one runs to its end on the single permutation. */
static void keccak_finish_alone(keccak_schedule *s, size_t way) {
    keccak_state single;
    for (size_t i = 0; i < KECCAK_WORDS; i++) {
        single.words[i] = s->state.words[i * KECCAK_WAYS + way];
    }
    keccak_finish(&s->sponges[way], &single);
    keccak_retire(s, way);
}

/* Sets out the first SHAKE128_RATE bytes of each way's state. */
static void keccak_transpose(keccak_block blocks[KECCAK_WAYS], const uint64_t *words) {
#ifdef KECCAK_TRANSPOSE
    KECCAK_TRANSPOSE(blocks, words);
#else
    for (size_t way = 0; way < KECCAK_WAYS; way++) {
        for (size_t at = 0; at < SHAKE128_RATE; at += 8) {
            store_le64(blocks[way] + at, words[at / 8 * KECCAK_WAYS + way]);
        }
    }
#endif
}

static void keccak_step(keccak_schedule *s) {
    for (size_t way = 0; way < KECCAK_WAYS; way++) {
        if (s->running[way] != 0) {
            keccak_absorb(&s->sponges[way], s->state.words + way, KECCAK_WAYS);
        }
    }
    keccak_f1600_wide(&s->state);
    keccak_block *blocks = (keccak_block *)(s->state.words + (size_t)KECCAK_WORDS * KECCAK_WAYS);
    keccak_transpose(blocks, s->state.words);
    for (size_t way = 0; way < KECCAK_WAYS; way++) {
        if (s->running[way] != 0 && s->sponges[way].padded &&
            keccak_squeeze(&s->sponges[way], blocks[way])) {
            keccak_retire(s, way);
        }
    }
}

void keccak_run(keccak_batch *batch) {
    const keccak_jobs all = (keccak_jobs)(((uint64_t)1 << batch->count) - 1);
    keccak_schedule s;
    /* Free ways are permuted too, so they must hold something. */
    ct_wipe(s.state.words, sizeof(uint64_t) * KECCAK_WORDS * KECCAK_WAYS);
    memset(s.running, 0, sizeof s.running);
    s.waiting = all;
    s.done = 0;

    while (s.done != all) {
        size_t busy = 0;
        size_t last = 0;
        for (size_t way = 0; way < KECCAK_WAYS; way++) {
            if (s.running[way] == 0) {
                keccak_assign(&s, batch, way);
            }
            if (s.running[way] != 0) {
                busy++;
                last = way;
            }
        }
        if (busy < KECCAK_WIDE_FROM) {
            keccak_finish_alone(&s, last);
        } else {
            keccak_step(&s);
        }
    }
    ct_wipe(&s, sizeof s);
    batch->count = 0;
}
