// SHA-1, SHA-2, BLAKE2b and AES-256 against libcrypto. Link with either back end of schemes/common.
#include <gtest/gtest.h>
#include <openssl/evp.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <random>
#include <string>
#include <vector>

extern "C" {
#include "common/aes.h"
#include "common/blake2b.h"
#include "common/sha1.h"
#include "common/sha2.h"
}

namespace {

using Bytes = std::vector<uint8_t>;

// Bytes at an offset into a heap block that ends with them, so that ASan sees any overrun.
class Buffer {
  public:
    Buffer(const Bytes &contents, size_t offset)
        : block_(offset + contents.size()), offset_(offset) {
        std::copy(contents.begin(), contents.end(), data());
    }
    uint8_t *data() {
        return block_.data() + offset_;
    }
    byte_span span() {
        return {data(), block_.size() - offset_};
    }
    Bytes contents() {
        return {data(), block_.data() + block_.size()};
    }

  private:
    Bytes block_;
    size_t offset_;
};

class Seeded : public testing::Test {
  protected:
    Bytes random_bytes(size_t length) {
        Bytes bytes(length);
        std::generate(bytes.begin(), bytes.end(), [&] { return static_cast<uint8_t>(random_()); });
        return bytes;
    }
    Buffer misaligned(const Bytes &contents) {
        return {contents, random_() & 31};
    }

  private:
    std::mt19937 random_{1};
};

Bytes slice(const Bytes &bytes, size_t from, size_t to) {
    return {bytes.data() + from, bytes.data() + to};
}

Bytes digest(const EVP_MD *function, const Bytes &message) {
    Bytes out(static_cast<size_t>(EVP_MD_get_size(function)));
    EXPECT_EQ(EVP_Digest(message.data(), message.size(), out.data(), nullptr, function, nullptr),
              1);
    return out;
}

struct Hash {
    const char *name;
    void (*ours)(uint8_t *, byte_span, byte_span);
    const EVP_MD *(*reference)();
};

void PrintTo(const Hash &hash, std::ostream *stream) {
    *stream << hash.name;
}

void blake2b512(uint8_t *out, byte_span a, byte_span b) {
    blake2b(out, 64, a, b);
}

class HashTest : public Seeded, public testing::WithParamInterface<Hash> {
  protected:
    Bytes ours(const Bytes &message, size_t split) {
        Buffer a = misaligned(slice(message, 0, split));
        Buffer b = misaligned(slice(message, split, message.size()));
        Buffer out =
            misaligned(Bytes(static_cast<size_t>(EVP_MD_get_size(GetParam().reference()))));
        GetParam().ours(out.data(), a.span(), b.span());
        return out.contents();
    }
    static Bytes expected(const Bytes &message) {
        return digest(GetParam().reference(), message);
    }
};

TEST_P(HashTest, EveryLength) {
    for (size_t length = 0; length <= 520; length++) {
        const Bytes message = random_bytes(length);
        ASSERT_EQ(ours(message, length), expected(message)) << length;
    }
}

TEST_P(HashTest, EverySplitNearBlockAndPaddingBoundaries) {
    for (const size_t boundary : {56U, 64U, 112U, 120U, 128U, 240U, 256U, 384U}) {
        for (size_t length = boundary - 1; length <= boundary + 1; length++) {
            const Bytes message = random_bytes(length), answer = expected(message);
            for (size_t split = 0; split <= length; split++) {
                ASSERT_EQ(ours(message, split), answer) << length << " split at " << split;
            }
        }
    }
}

TEST_P(HashTest, LongMessage) {
    const Bytes message = random_bytes(100003);
    EXPECT_EQ(ours(message, 33333), expected(message));
}

TEST_P(HashTest, NullSpans) {
    const Bytes answer = expected({});
    Bytes out(answer.size());
    GetParam().ours(out.data(), {nullptr, 0}, {nullptr, 0});
    EXPECT_EQ(out, answer);
}

TEST_P(HashTest, OutputOverlapsInput) {
    Bytes message = random_bytes(200);
    const Bytes answer = expected(message);
    GetParam().ours(message.data(), {message.data(), 20}, {message.data() + 20, 180});
    EXPECT_EQ(slice(message, 0, answer.size()), answer);
}

INSTANTIATE_TEST_SUITE_P(Symmetric, HashTest,
                         testing::Values(Hash{"sha1", sha1, EVP_sha1},
                                         Hash{"sha256", sha256, EVP_sha256},
                                         Hash{"sha512", sha512, EVP_sha512},
                                         Hash{"blake2b512", blake2b512, EVP_blake2b512}),
                         testing::PrintToStringParamName());

using Blake2b = Seeded;

// libcrypto 3.0 has only the 64-byte digest. These come from Python:
// hashlib.blake2b(bytes(i % 251 for i in range(length)), digest_size=...).hexdigest()
TEST_F(Blake2b, ShorterDigests) {
    const std::pair<size_t, std::string> answers[] = {
        {0, "0e5751c026e543b2e8ab2eb06099daa1d1e5df47778f7787faab45cdf12fe3a8"},
        {1, "03170a2e7597b7b7e3d84c05391d139a62b157e78786d8c082f29dcf4c111314"},
        {32, "cb2f5160fc1f7e05a55ef49d340b48da2e5a78099d53393351cd579dd42503d6"},
        {127, "f2fe67ff342e21b8f45e8f2e0bcd1d9243245d50ee6c78042e9c491388791c72"},
        {128, "c3582f71ebb2be66fa5dd750f80baae97554f3b015663c8be377cfcb2488c1d1"},
        {129, "f7f3c46ba2564ff4c4c162da1f5b605f9f1c4aa6a20652a9f9a337c1a2f5b9c9"},
        {256, "582f782226018ec33076bd8d1c42413530ac7e1126260ffc0f306ba3befc3f24"},
        {1184, "c8f10ceeb3e8e8fe414aaae1114169f6c2c81da1e1cb98bddddb98667ee89e3f"},
        {64, "ce"},
        {64, "11cc6661e922b0e407e0a57249c38d4ff76d8ec8"},
        {64, "ec5ca09dca04bcb1a89c02acd4dd7c08a8ed215e6aa3da0cf9229780e0141c92a6"},
    };
    for (const auto &[length, answer] : answers) {
        Bytes message(length);
        for (size_t i = 0; i < length; i++) {
            message[i] = static_cast<uint8_t>(i % 251);
        }
        Buffer out = misaligned(Bytes(answer.size() / 2));
        blake2b(out.data(), answer.size() / 2, misaligned(message).span(), {nullptr, 0});
        std::string hex;
        for (const uint8_t byte : out.contents()) {
            hex += {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
        }
        EXPECT_EQ(hex, answer) << length;
    }
}

Bytes expected_stream(size_t length, const Bytes &seed, uint8_t nonce) {
    Bytes stream;
    for (uint32_t counter = 0; stream.size() < length; counter++) {
        Bytes message = seed;
        message.push_back(nonce);
        for (int shift = 0; shift < 32; shift += 8) {
            message.push_back(static_cast<uint8_t>(counter >> shift));
        }
        const Bytes block = digest(EVP_blake2b512(), message);
        stream.insert(stream.end(), block.begin(), block.end());
    }
    return slice(stream, 0, length);
}

TEST_F(Blake2b, StreamOfEveryLengthAndNonce) {
    for (size_t length = 0; length <= 780; length++) {
        const Bytes seed = random_bytes(32);
        const auto nonce = static_cast<uint8_t>(length);
        Buffer out = misaligned(Bytes(length));
        blake2b_stream(out.data(), length, misaligned(seed).data(), nonce);
        ASSERT_EQ(out.contents(), expected_stream(length, seed, nonce)) << length;
    }
}

// A stream may start in any way of a vector, be empty, and end inside a block. The nonce wraps.
TEST_F(Blake2b, StreamsShareVectors) {
    const size_t lengths[] = {0, 1, 64, 96, 129, 256, 320, 383, 448, 512, 577};
    for (const size_t first : lengths) {
        for (const size_t second : lengths) {
            const Bytes seed = random_bytes(32);
            const size_t third = (first + second) % 200;
            Buffer out[] = {misaligned(Bytes(first)), misaligned(Bytes(second)),
                            misaligned(Bytes(third))};
            const blake2b_output outputs[] = {
                {out[0].data(), first}, {out[1].data(), second}, {out[2].data(), third}};
            blake2b_streams(outputs, 3, misaligned(seed).data(), 254);
            for (size_t i = 0; i < 3; i++) {
                const auto nonce = static_cast<uint8_t>(254 + i);
                ASSERT_EQ(out[i].contents(), expected_stream(outputs[i].length, seed, nonce))
                    << first << " " << second << " " << i;
            }
        }
    }
}

TEST_F(Blake2b, StreamCarriesItsCounterAndMayOverwriteItsSeed) {
    Bytes out = random_bytes(64 * 261);
    const Bytes answer = expected_stream(out.size(), slice(out, 0, 32), 7);
    blake2b_stream(out.data(), out.size(), out.data(), 7);
    EXPECT_EQ(out, answer);
}

Bytes encrypt(const EVP_CIPHER *cipher, const Bytes &key, const uint8_t *iv, Bytes text) {
    const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context(
        EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
    const int length = static_cast<int>(text.size());
    int written = 0;
    EXPECT_EQ(EVP_EncryptInit_ex(context.get(), cipher, nullptr, key.data(), iv), 1);
    EXPECT_EQ(EVP_EncryptUpdate(context.get(), text.data(), &written, text.data(), length), 1);
    EXPECT_EQ(written, length);
    return text;
}

class Aes256 : public Seeded {
  protected:
    Bytes ours(size_t length, const Bytes &key, const Bytes &iv) {
        const auto expanded = std::make_unique<aes256_key>();
        aes256_expand(expanded.get(), misaligned(key).data());
        Buffer out = misaligned(random_bytes(length));
        aes256_ctr(out.data(), length, expanded.get(), misaligned(iv).data());
        return out.contents();
    }
};

TEST_F(Aes256, EveryLength) {
    for (size_t length = 0; length <= 1700; length += length < 400 ? 1 : 13) {
        const Bytes key = random_bytes(32), iv = random_bytes(16);
        ASSERT_EQ(ours(length, key, iv), encrypt(EVP_aes_256_ctr(), key, iv.data(), Bytes(length)))
            << length;
    }
}

// libcrypto's counter has 128 bits and would carry into the nonce, so this builds the blocks.
TEST_F(Aes256, CounterCarriesAcrossBytesAndWraps) {
    for (const uint32_t boundary : {1U << 8, 1U << 16, 1U << 24, 1U << 31, 0U}) {
        for (uint32_t before = 1; before <= 17; before++) {
            const Bytes key = random_bytes(32), nonce = random_bytes(12);
            Bytes blocks;
            for (uint32_t i = 0; i < 19; i++) {
                blocks.insert(blocks.end(), nonce.begin(), nonce.end());
                for (int shift = 24; shift >= 0; shift -= 8) {
                    blocks.push_back(static_cast<uint8_t>((boundary - before + i) >> shift));
                }
            }
            ASSERT_EQ(ours(blocks.size(), key, slice(blocks, 0, 16)),
                      encrypt(EVP_aes_256_ecb(), key, nullptr, blocks))
                << boundary << " - " << before;
        }
    }
}

} // namespace
