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
 *
 * These are optional:
 *
 *   KECCAK_HALF        the permutation of the lower half of the ways, if that can be cheaper
 *   KECCAK_CLEAR       a faster function for keccak_clear
 *   KECCAK_TRANSPOSE   a faster function for keccak_transpose
 *
 * There is no include guard, so that a test can take several widths. */
#include <assert.h>

#include "common/ct.h"
#include "common/keccak.h"
#include "common/keccak_sponge.h"

static_assert(sizeof(keccak_block) <= sizeof(uint64_t) * KECCAK_WORDS,
              "the blocks must fit in the scratch words");
static_assert(KECCAK_WIDE_FROM >= 1, "a permutation of no busy way cannot pay");

enum {
    KECCAK_ALL_WAYS = (1 << KECCAK_WAYS) - 1,
    KECCAK_LOWER_WAYS = (1 << KECCAK_WAYS / 2) - 1,
    KECCAK_GUEST_WAY = 1, /* the set of way 0 */
};

typedef struct {
    keccak_wide_state state;
    keccak_sponge sponges[KECCAK_WAYS];
    keccak_jobs running[KECCAK_WAYS]; /* the job of each busy way */
    keccak_ways busy;
    keccak_ways squeezing; /* the busy ones that have all their input */
    keccak_jobs waiting;
    keccak_jobs unfinished;
} keccak_schedule;

static ALWAYS_INLINE size_t keccak_first(uint32_t set) {
    return (size_t)__builtin_ctz(set);
}

static ALWAYS_INLINE void keccak_copy_state(uint64_t *to, size_t to_stride, const uint64_t *from,
                                            size_t from_stride) {
    for (size_t i = 0; i < KECCAK_WORDS; i++) {
        to[i * to_stride] = from[i * from_stride];
    }
}

static void keccak_clear(uint64_t *words, keccak_ways ways) {
#ifdef KECCAK_CLEAR
    KECCAK_CLEAR(words, ways);
#else
    for (; ways != 0; ways &= ways - 1) {
        keccak_zero(words + keccak_first(ways), KECCAK_WAYS);
    }
#endif
}

/* Sets out at least the first SHAKE128_RATE bytes of the state of each of `ways`. */
static void keccak_transpose(keccak_block blocks[KECCAK_WAYS], const uint64_t *words,
                             keccak_ways ways) {
#ifdef KECCAK_TRANSPOSE
    KECCAK_TRANSPOSE(blocks, words, ways);
#else
    for (; ways != 0; ways &= ways - 1) {
        const size_t way = keccak_first(ways);
        for (size_t at = 0; at < SHAKE128_RATE; at += 8) {
            store_le64(blocks[way] + at, words[at / 8 * KECCAK_WAYS + way]);
        }
    }
#endif
}

/* Gives ready jobs to free ways, and returns those ways, which are not yet cleared. */
static keccak_ways keccak_assign(keccak_schedule *s, const keccak_batch *batch) {
    const keccak_ways before = s->busy;
    for (keccak_jobs left = s->waiting; left != 0 && s->busy != KECCAK_ALL_WAYS; left &= left - 1) {
        const size_t index = keccak_first(left);
        if ((batch->jobs[index].after & s->unfinished) == 0) {
            const size_t way = keccak_first(~s->busy);
            s->sponges[way].rest = batch->jobs[index];
            s->sponges[way].padded = false;
            s->running[way] = (keccak_jobs)1 << index;
            s->waiting ^= s->running[way];
            s->busy |= 1U << way;
        }
    }
    return s->busy ^ before;
}

static void keccak_retire(keccak_schedule *s, size_t way) {
    s->unfinished ^= s->running[way];
    s->busy ^= 1U << way;
    s->squeezing &= s->busy;
}

/* Too few ways are busy, so this job runs to its end on the single permutation. */
static void keccak_finish_alone(keccak_schedule *s, size_t way) {
    keccak_state single;
    keccak_copy_state(single.words, 1, s->state.words + way, KECCAK_WAYS);
    keccak_finish(&s->sponges[way], &single);
    keccak_retire(s, way);
}

#ifdef KECCAK_HALF
/* Moves the jobs of the upper ways to free lower ones, of which there must be enough. */
static void keccak_move_down(keccak_schedule *s) {
    for (keccak_ways upper = s->busy & ~(keccak_ways)KECCAK_LOWER_WAYS; upper != 0;
         upper &= upper - 1) {
        const size_t from = keccak_first(upper);
        const size_t to = keccak_first(~s->busy);
        keccak_copy_state(s->state.words + to, KECCAK_WAYS, s->state.words + from, KECCAK_WAYS);
        s->sponges[to] = s->sponges[from];
        s->running[to] = s->running[from];
        s->busy ^= 1U << from | 1U << to;
        s->squeezing = (s->squeezing | (keccak_ways)s->sponges[to].padded << to) & s->busy;
    }
}
#endif

static void keccak_permute(keccak_schedule *s) {
#ifdef KECCAK_HALF
    if (s->busy <= KECCAK_LOWER_WAYS) {
        KECCAK_HALF(&s->state);
        return;
    }
#endif
    keccak_f1600_wide(&s->state);
}

/* One permutation of every busy way. */
static ALWAYS_INLINE void keccak_step(keccak_schedule *s) {
#ifdef KECCAK_HALF
    if ((size_t)__builtin_popcount(s->busy) <= KECCAK_WAYS / 2) {
        keccak_move_down(s);
    }
#endif
    const keccak_ways absorbing = s->busy & ~s->squeezing;
    for (size_t way = 0; absorbing >> way != 0; way++) {
        if (absorbing >> way & 1) {
            keccak_absorb(&s->sponges[way], s->state.words + way, KECCAK_WAYS);
            s->squeezing |= (keccak_ways)s->sponges[way].padded << way;
        }
    }
    keccak_permute(s);
    const keccak_ways squeezing = s->squeezing;
    if (squeezing == 0) {
        return;
    }
    keccak_block *blocks = (keccak_block *)(s->state.words + (size_t)KECCAK_WORDS * KECCAK_WAYS);
    keccak_transpose(blocks, s->state.words, squeezing);
    for (size_t way = 0; squeezing >> way != 0; way++) {
        if ((squeezing >> way & 1) && keccak_squeeze(&s->sponges[way], blocks[way])) {
            keccak_retire(s, way);
        }
    }
}

static bool keccak_has_block(const keccak_sponge *sponge, const uint8_t *written) {
    return (size_t)(written - sponge->rest.in[0].bytes) >= keccak_rate(sponge);
}

static ALWAYS_INLINE void keccak_run_jobs(const keccak_batch *batch, keccak_jobs jobs,
                                          keccak_guest *guest, const uint8_t *written) {
    keccak_schedule s;
    /* Free ways are permuted too, so they must hold something. */
    ct_wipe(s.state.words, sizeof(uint64_t) * KECCAK_WORDS * KECCAK_WAYS);
    s.waiting = jobs;
    s.unfinished = jobs;
    s.busy = 0;
    s.squeezing = 0;

    bool hosting = guest != NULL && jobs != 0 && keccak_has_block(&guest->sponge, written);
    if (hosting) {
        keccak_copy_state(s.state.words, KECCAK_WAYS, guest->state.words, 1);
        s.sponges[0] = guest->sponge;
        s.busy = KECCAK_GUEST_WAY;
    }
    keccak_assign(&s, batch);
    while (s.unfinished != 0) {
        const keccak_ways before = s.busy;
        if ((size_t)__builtin_popcount(s.busy) >= KECCAK_WIDE_FROM) {
            keccak_step(&s);
        } else {
            keccak_finish_alone(&s, 31 - (size_t)__builtin_clz(s.busy)); /* never the guest */
        }
        if (hosting && (s.unfinished == 0 || !keccak_has_block(&s.sponges[0], written))) {
            keccak_copy_state(guest->state.words, 1, s.state.words, KECCAK_WAYS);
            guest->sponge = s.sponges[0];
            s.busy ^= KECCAK_GUEST_WAY;
            hosting = false;
        }
        if (s.busy != before && s.waiting != 0) {
            const keccak_ways started = keccak_assign(&s, batch);
            if (started != 0) {
                keccak_clear(s.state.words, started);
            }
        }
    }
    ct_wipe(&s, sizeof s);
}

void keccak_run_beside(const keccak_batch *batch, keccak_jobs jobs, keccak_guest *guest,
                       const uint8_t *written) {
    keccak_run_jobs(batch, jobs, guest, written);
}

void keccak_run(keccak_batch *batch) {
    keccak_run_jobs(batch, keccak_all_jobs(batch), NULL, NULL);
    batch->count = 0;
}
