/* List scheduling of a batch onto the four ways of keccak_f1600_x4. A way that falls free takes
 * the first job whose inputs are ready. Two busy ways already beat two single permutations. */
#include <immintrin.h>

#include "common/ct.h"
#include "common/keccak.h"
#include "common/keccak_sponge.h"

enum { WAY_BYTES = (KECCAK_BLOCK_BYTES + 31) / 32 * 32 };

_Static_assert(WAY_BYTES <= 8 * KECCAK_WORDS, "the blocks must fit in the scratch words");

typedef struct {
    keccak_state_x4 state;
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

/* Nothing else can start until this job ends, so it moves to the faster single permutation. */
static void keccak_finish_alone(keccak_schedule *s, size_t way) {
    keccak_state single;
    for (size_t i = 0; i < KECCAK_WORDS; i++) {
        single.words[i] = s->state.words[i * KECCAK_WAYS + way];
    }
    keccak_finish(&s->sponges[way], &single);
    keccak_retire(s, way);
}

/* Sets out the start of each way's state as bytes. */
static void keccak_transpose(uint8_t blocks[KECCAK_WAYS][WAY_BYTES], const uint64_t *words) {
    UNROLL
    for (size_t at = 0; at < SHAKE128_RATE; at += sizeof(__m256i)) {
        UNROLL
        for (size_t way = 0; way < KECCAK_WAYS; way += 2) {
            const __m128i *pairs = (const __m128i *)(words + at / 8 * KECCAK_WAYS + way);
            const __m256i even = _mm256_set_m128i(pairs[4], pairs[0]);
            const __m256i odd = _mm256_set_m128i(pairs[6], pairs[2]);
            _mm256_store_si256((__m256i *)(blocks[way] + at), _mm256_unpacklo_epi64(even, odd));
            _mm256_store_si256((__m256i *)(blocks[way + 1] + at), _mm256_unpackhi_epi64(even, odd));
        }
    }
}

static void keccak_step(keccak_schedule *s) {
    for (size_t way = 0; way < KECCAK_WAYS; way++) {
        if (s->running[way] != 0) {
            keccak_absorb(&s->sponges[way], s->state.words + way, KECCAK_WAYS);
        }
    }
    keccak_f1600_x4(&s->state);
    uint8_t(*blocks)[WAY_BYTES] = (void *)(s->state.words + (size_t)KECCAK_WORDS * KECCAK_WAYS);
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
        if (busy == 1) {
            keccak_finish_alone(&s, last);
        } else {
            keccak_step(&s);
        }
    }
    ct_wipe(&s, sizeof s);
    batch->count = 0;
}
