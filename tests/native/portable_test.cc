// This build's primitives against the portable ones, which are linked in with the prefix portable_.
// It serves under the emulator, where there is no libcrypto to ask.
#include <gtest/gtest.h>
#include <random>
#include <vector>

extern "C" {
#include "common/aes.h"
#include "common/blake2b.h"
#include "common/keccak.h"
#include "common/keccak_f1600.h"

decltype(aes256_expand) portable_aes256_expand;
decltype(aes256_ctr) portable_aes256_ctr;
decltype(blake2b_stream) portable_blake2b_stream;
decltype(keccak_f1600) portable_keccak_f1600;
decltype(keccak_run) portable_keccak_run;
}

namespace {

using Bytes = std::vector<uint8_t>;

// Outputs end in this many bytes that must stay as they were.
constexpr size_t GUARD = 32;

Bytes random_bytes(std::mt19937_64 &random, size_t length) {
    Bytes bytes(length);
    for (uint8_t &byte : bytes) {
        byte = static_cast<uint8_t>(random());
    }
    return bytes;
}

TEST(Portable, SinglePermutation) {
    std::mt19937_64 random(1);
    for (int trial = 0; trial < 100; trial++) {
        keccak_state ours{};
        for (size_t i = 0; i < KECCAK_WORDS; i++) {
            ours.words[i] = trial == 0 ? 0 : random();
        }
        keccak_state portable = ours;
        keccak_f1600(&ours);
        portable_keccak_f1600(&portable);
        ASSERT_EQ(memcmp(ours.words, portable.words, sizeof ours.words / 2), 0);
        if (trial == 0) { // the Keccak team's example
            ASSERT_EQ(ours.words[0], 0xF1258F7940E1DDE7);
        }
    }
}

TEST(Portable, Batches) {
    const keccak_function functions[] = {SHAKE128, SHAKE256, SHA3_256, SHA3_512};
    std::mt19937_64 random(2);
    for (size_t trial = 0; trial < 100; trial++) {
        const size_t count = trial % (KECCAK_MAX_JOBS + 1);
        const Bytes input = random_bytes(random, 800);
        std::vector<Bytes> ours(count, Bytes(600 + GUARD));
        std::vector<Bytes> portable = ours;
        keccak_batch our_batch;
        keccak_batch portable_batch;
        keccak_begin(&our_batch);
        keccak_begin(&portable_batch);
        for (size_t i = 0; i < count; i++) {
            keccak_job job{};
            job.function = functions[random() % 4];
            job.in[0] = {input.data() + random() % 400, random() % 400};
            job.in[1] = {input.data() + random() % 400, random() % 400};
            job.out_length = 1 + random() % 600;
            job.out = ours[i].data();
            keccak_add(&our_batch, job);
            job.out = portable[i].data();
            keccak_add(&portable_batch, job);
        }
        keccak_run(&our_batch);
        portable_keccak_run(&portable_batch);
        ASSERT_EQ(ours, portable) << "trial " << trial;
    }
}

TEST(Portable, Blake2bStream) {
    std::mt19937_64 random(3);
    for (size_t length = 0; length <= 520; length++) {
        const Bytes seed = random_bytes(random, 32);
        const size_t wanted = length == 520 ? 64 * 261 : length; // the counter carries
        Bytes ours(wanted + GUARD);
        Bytes portable = ours;
        blake2b_stream(ours.data(), wanted, seed.data(), static_cast<uint8_t>(length));
        portable_blake2b_stream(portable.data(), wanted, seed.data(), static_cast<uint8_t>(length));
        ASSERT_EQ(ours, portable) << wanted;
    }
}

TEST(Portable, Blake2bStreamsThatShareAVector) {
    std::mt19937_64 random(5);
    for (size_t first = 0; first <= 200; first += 25) {
        const Bytes seed = random_bytes(random, 32);
        const size_t second = 300 - first;
        Bytes ours(first + second + GUARD);
        Bytes portable = ours;
        const blake2b_output outputs[] = {{ours.data(), first}, {ours.data() + first, second}};
        blake2b_streams(outputs, 2, seed.data(), 9);
        portable_blake2b_stream(portable.data(), first, seed.data(), 9);
        portable_blake2b_stream(portable.data() + first, second, seed.data(), 10);
        ASSERT_EQ(ours, portable) << first;
    }
}

TEST(Portable, Aes) {
    std::mt19937_64 random(4);
    for (size_t length = 0; length <= 400; length++) {
        const Bytes key = random_bytes(random, 32);
        Bytes iv = random_bytes(random, 16);
        for (size_t i = 0; i < length % 5; i++) { // the counter carries into that many bytes
            iv[15 - i] = i == 0 ? 0xFA : 0xFF;
        }
        Bytes ours(length + GUARD);
        Bytes portable = ours;
        aes256_key expanded;
        aes256_expand(&expanded, key.data());
        aes256_ctr(ours.data(), length, &expanded, iv.data());
        portable_aes256_expand(&expanded, key.data());
        portable_aes256_ctr(portable.data(), length, &expanded, iv.data());
        ASSERT_EQ(ours, portable) << length;
    }
}

} // namespace
