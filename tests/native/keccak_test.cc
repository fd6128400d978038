// Batches of hashes against libcrypto. Buffers have their exact size, so that ASan sees overruns.
#include <algorithm>
#include <deque>
#include <gtest/gtest.h>
#include <openssl/evp.h>
#include <random>
#include <vector>

extern "C" {
#include "common/ct.h"
#include "common/keccak.h"
#include "common/keccak_sponge.h"
}

// Toy back ends for the scheduler. Their wide permutation is single ones in turn, and is counted.

template <size_t WAYS>
struct ToyState {
    uint64_t words[2 * KECCAK_WORDS * WAYS];
};

static unsigned wide_permutations;
static unsigned half_permutations;

template <size_t WAYS>
static void permute_first(ToyState<WAYS> *state, size_t ways) {
    for (size_t way = 0; way < ways; way++) {
        keccak_state single;
        for (size_t i = 0; i < KECCAK_WORDS; i++) {
            single.words[i] = state->words[i * WAYS + way];
        }
        keccak_f1600(&single);
        for (size_t i = 0; i < KECCAK_WORDS; i++) {
            state->words[i * WAYS + way] = single.words[i];
        }
    }
    memset(state->words + KECCAK_WORDS * WAYS, 0xA5, sizeof state->words / 2); // the scratch
}

template <size_t WAYS>
static void keccak_f1600_wide(ToyState<WAYS> *state) {
    wide_permutations++;
    permute_first(state, WAYS);
}

static void permute_half(ToyState<8> *state) {
    half_permutations++;
    permute_first(state, 4);
}

// NOLINTBEGIN(readability-duplicate-include)
namespace two_ways {
constexpr size_t KECCAK_WAYS = 2, KECCAK_WIDE_FROM = 2;
using keccak_wide_state = ToyState<KECCAK_WAYS>;
#include "common/keccak_scheduler.h"
} // namespace two_ways

namespace eight_ways {
constexpr size_t KECCAK_WAYS = 8, KECCAK_WIDE_FROM = 1;
using keccak_wide_state = ToyState<KECCAK_WAYS>;
#include "common/keccak_scheduler.h"
} // namespace eight_ways

namespace eight_ways_from_three {
constexpr size_t KECCAK_WAYS = 8, KECCAK_WIDE_FROM = 3;
using keccak_wide_state = ToyState<KECCAK_WAYS>;
#include "common/keccak_scheduler.h"
} // namespace eight_ways_from_three

namespace eight_or_four_ways {
constexpr size_t KECCAK_WAYS = 8, KECCAK_WIDE_FROM = 2;
using keccak_wide_state = ToyState<KECCAK_WAYS>;
#define KECCAK_HALF permute_half
#include "common/keccak_scheduler.h"
} // namespace eight_or_four_ways
// NOLINTEND(readability-duplicate-include)

namespace {

using Bytes = std::vector<uint8_t>;

struct Function {
    keccak_function ours;
    const EVP_MD *(*theirs)();
    size_t digest_bytes; // 0 for a XOF
};

const Function FUNCTIONS[] = {{SHAKE128, EVP_shake128, 0},
                              {SHAKE256, EVP_shake256, 0},
                              {SHA3_256, EVP_sha3_256, 32},
                              {SHA3_512, EVP_sha3_512, 64}};

Bytes reference(const Function &function, const Bytes &a, const Bytes &b, size_t length) {
    Bytes out(length);
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    EVP_DigestInit_ex(context, function.theirs(), nullptr);
    EVP_DigestUpdate(context, a.data(), a.size());
    EVP_DigestUpdate(context, b.data(), b.size());
    if (function.digest_bytes == 0) {
        EVP_DigestFinalXOF(context, out.data(), length);
    } else {
        EVP_DigestFinal_ex(context, out.data(), nullptr);
    }
    EVP_MD_CTX_free(context);
    return out;
}

Bytes random_bytes(std::mt19937 &random, size_t length) {
    Bytes bytes(length);
    for (uint8_t &byte : bytes) {
        byte = static_cast<uint8_t>(random());
    }
    return bytes;
}

keccak_job job_for(const Function &function, const Bytes &a, const Bytes &b, Bytes &out) {
    return {function.ours, 0,          {{a.data(), a.size()}, {b.data(), b.size()}},
            out.data(),    out.size(), nullptr};
}

TEST(Keccak, EveryLengthUpToThreeBlocks) {
    std::mt19937 random(1);
    for (const Function &function : FUNCTIONS) {
        for (size_t length = 0; length <= 3 * SHAKE128_RATE + 1; length++) {
            const Bytes a = random_bytes(random, random() % (length + 1));
            const Bytes b = random_bytes(random, length - a.size());
            Bytes out(function.digest_bytes != 0 ? function.digest_bytes : length + 1);
            keccak_run_one(job_for(function, a, b, out));
            ASSERT_EQ(out, reference(function, a, b, out.size())) << length;
        }
    }
}

struct Sink {
    Bytes taken;
    size_t rate;
    size_t blocks;
};

bool take(void *context, const uint8_t *block) {
    Sink &sink = *static_cast<Sink *>(context);
    sink.taken.insert(sink.taken.end(), block, block + sink.rate);
    return --sink.blocks > 0;
}

// Jobs of any function and length, some of which hash the output of an earlier one.
void check_random_batches(void (*run)(keccak_batch *), unsigned trials) {
    std::mt19937 random(2);
    for (unsigned trial = 0; trial < trials; trial++) {
        std::deque<Bytes> inputs;
        std::deque<Sink> outputs;
        std::vector<Bytes> expected;
        std::vector<size_t> plain; // the jobs whose output buffer exists beforehand
        keccak_batch batch;
        keccak_begin(&batch);
        for (size_t i = 0; i < trial % (KECCAK_MAX_JOBS + 1); i++) {
            const Function &function = FUNCTIONS[random() % 4];
            const bool chained = !plain.empty() && random() % 3 == 0;
            const size_t parent = chained ? plain[random() % plain.size()] : 0;
            const Bytes &a = inputs.emplace_back(random_bytes(random, random() % 400));
            const Bytes &b = chained ? outputs[parent].taken
                                     : inputs.emplace_back(random_bytes(random, random() % 400));
            Sink &out = outputs.emplace_back(Sink{{}, function.ours & 0xFFU, 1 + random() % 4});
            const bool sinks = function.digest_bytes == 0 && random() % 2 == 0;
            size_t length = function.digest_bytes != 0 ? function.digest_bytes : 1 + random() % 600;
            length = sinks ? out.rate * out.blocks : length;
            out.taken.resize(sinks ? 0 : length);

            keccak_job job = job_for(function, a, b, out.taken);
            job.after = chained ? keccak_jobs{1} << parent : 0;
            if (sinks) {
                job.sink = take;
                job.out = &out;
            } else {
                plain.push_back(i);
            }
            ASSERT_EQ(keccak_add(&batch, job), keccak_jobs{1} << i);
            expected.push_back(reference(function, a, chained ? expected[parent] : b, length));
        }
        run(&batch);
        for (size_t i = 0; i < expected.size(); i++) {
            ASSERT_EQ(outputs[i].taken, expected[i]) << "trial " << trial << ", job " << i;
        }
    }
}

TEST(Keccak, RandomBatches) {
    check_random_batches(keccak_run, 400);
}

TEST(Keccak, RandomBatchesAtOtherWidths) {
    check_random_batches(two_ways::keccak_run, 100);
    check_random_batches(eight_ways::keccak_run, 100);
    check_random_batches(eight_ways_from_three::keccak_run, 100);
    check_random_batches(eight_or_four_ways::keccak_run, 100);
}

// A guest's input is written between the stages of a batch. Returns the bytes that it absorbed
// there.
size_t check_guests(decltype(keccak_run_beside) *run) {
    std::mt19937 random(3);
    size_t absorbed = 0;
    for (int trial = 0; trial < 40; trial++) {
        const Function &function = FUNCTIONS[2 + random() % 2];
        const Bytes none;
        const Bytes message = random_bytes(random, 1 + random() % 1500);
        Bytes input(message.size());
        Bytes digest(function.digest_bytes);
        const keccak_job hash = job_for(function, input, none, digest);
        keccak_guest guest;
        keccak_start(&guest.sponge, guest.state.words, 1, &hash);

        // Each job hashes the output of an earlier one, which may be of an earlier stage.
        std::deque<Bytes> outputs;
        std::vector<size_t> parents;
        keccak_batch batch;
        keccak_begin(&batch);
        outputs.push_back(random_bytes(random, 32));
        for (size_t i = 0; i < 20; i++) {
            const size_t parent = parents.emplace_back(random() % 2 == 0 ? 0 : random() % (i + 1));
            Bytes &out = outputs.emplace_back(16 + random() % 500);
            keccak_job job = job_for(FUNCTIONS[0], outputs[parent], none, out);
            job.after = keccak_jobs{1} << parent >> 1;
            keccak_add(&batch, job);
        }
        for (size_t first = 0, written = 0; first < batch.count;) {
            const size_t end = std::min<size_t>(first + random() % 12, batch.count);
            written += random() % (message.size() - written + 1);
            std::copy_n(message.begin(), written, input.begin());
            run(&batch, (keccak_jobs{1} << end) - (keccak_jobs{1} << first), &guest,
                input.data() + written);
            EXPECT_EQ(outputs.back() == Bytes(outputs.back().size()), end < batch.count);
            first = end;
        }
        absorbed += message.size() - guest.sponge.rest.in[0].length;
        std::copy(message.begin(), message.end(), input.begin());
        keccak_finish(&guest.sponge, &guest.state);

        EXPECT_EQ(digest, reference(function, message, none, digest.size())) << trial;
        for (size_t i = 0; i < parents.size(); i++) {
            const Bytes &out = outputs[i + 1];
            EXPECT_EQ(out, reference(FUNCTIONS[0], outputs[parents[i]], none, out.size())) << trial;
        }
    }
    return absorbed;
}

TEST(Keccak, AGuestAbsorbsOnlyWhatIsWritten) {
    check_guests(keccak_run_beside);
    EXPECT_GT(check_guests(two_ways::keccak_run_beside), 0U);
    EXPECT_GT(check_guests(eight_ways::keccak_run_beside), 0U);
    EXPECT_GT(check_guests(eight_ways_from_three::keccak_run_beside), 0U);
    EXPECT_GT(check_guests(eight_or_four_ways::keccak_run_beside), 0U);
}

// The wide permutations for `count` jobs of five blocks, which may all wait for one of two blocks.
unsigned steps(void (*run)(keccak_batch *), size_t count, bool after_a_seed = false) {
    const Bytes none;
    Bytes seed(2 * SHAKE128_RATE);
    std::vector<Bytes> outputs(count, Bytes(5 * SHAKE128_RATE));
    keccak_batch batch;
    keccak_begin(&batch);
    const keccak_jobs after =
        after_a_seed ? keccak_add(&batch, job_for(FUNCTIONS[0], none, none, seed)) : 0;
    for (Bytes &out : outputs) {
        keccak_job job = job_for(FUNCTIONS[0], none, none, out);
        job.after = after;
        keccak_add(&batch, job);
    }
    wide_permutations = 0;
    run(&batch);
    return wide_permutations;
}

TEST(Keccak, TheWidePermutationRunsOnlyWhereItPays) {
    EXPECT_EQ(steps(two_ways::keccak_run, 1), 0U);
    EXPECT_EQ(steps(two_ways::keccak_run, 5), 10U);
    EXPECT_EQ(steps(eight_ways::keccak_run, 1), 5U);
    EXPECT_EQ(steps(eight_ways::keccak_run, 8), 5U);
    EXPECT_EQ(steps(eight_ways::keccak_run, 9, true), 12U);
    EXPECT_EQ(steps(eight_ways_from_three::keccak_run, 2), 0U);
    EXPECT_EQ(steps(eight_ways_from_three::keccak_run, 3), 5U);
    EXPECT_EQ(steps(eight_ways_from_three::keccak_run, 10, true), 5U);
    EXPECT_EQ(steps(eight_ways_from_three::keccak_run, 11), 10U);
}

TEST(Keccak, HalfTheWaysRunWhereTheJobsFit) {
    half_permutations = 0;
    EXPECT_EQ(steps(eight_or_four_ways::keccak_run, 13), 10U);
    EXPECT_EQ(half_permutations, 0U);
    EXPECT_EQ(steps(eight_or_four_ways::keccak_run, 12), 5U);
    EXPECT_EQ(half_permutations, 5U);
}

} // namespace
