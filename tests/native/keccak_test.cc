// Batches of hashes against libcrypto. Buffers have their exact size, so that ASan sees overruns.
#include <deque>
#include <gtest/gtest.h>
#include <openssl/evp.h>
#include <random>
#include <vector>

extern "C" {
#include "common/keccak.h"
}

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
TEST(Keccak, RandomBatches) {
    std::mt19937 random(2);
    for (unsigned trial = 0; trial < 400; trial++) {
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
        keccak_run(&batch);
        for (size_t i = 0; i < expected.size(); i++) {
            ASSERT_EQ(outputs[i].taken, expected[i]) << "trial " << trial << ", job " << i;
        }
    }
}

} // namespace
