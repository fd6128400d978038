// conformance [GOOGLETEST FLAGS] SEED REJECTION EXPECTED PLUGIN: the tests of `check`.
// REJECTION is the declared kind. EXPECTED is "-", or a file that holds a secret key, a valid
// ciphertext, and the model's secret for each flip of one of its bits.
#include <algorithm>
#include <array>
#include <gtest/gtest.h>
#include <set>
#include <string>
#include <vector>

#include "coins.h"
#include "plugin.h"

namespace {

using Bytes = std::vector<uint8_t>;
using Values = std::array<Bytes, FIELDS>;

plugin subject;
uint64_t seed;
std::string rejection;
std::string expected_path;

// A buffer at a chosen offset from a 64-byte boundary, between two canaries.
class Guarded {
  public:
    Guarded(const Bytes &contents, size_t offset, uint64_t pattern)
        : size_(contents.size()), memory_(size_ + 2 * CANARY + 128) {
        const auto address = reinterpret_cast<uintptr_t>(memory_.data());
        start_ = CANARY + (64 - address % 64) % 64 + offset;
        std::generate(memory_.begin(), memory_.end(),
                      [&] { return static_cast<uint8_t>(next_random(&pattern)); });
        std::copy(contents.begin(), contents.end(), data());
        before_ = memory_;
    }

    uint8_t *data() {
        return &memory_[start_];
    }

    [[nodiscard]] Bytes contents() const {
        return {&memory_[start_], &memory_[start_ + size_]};
    }

    // Describes the first changed byte outside the `writable` first bytes; empty if there is none.
    [[nodiscard]] std::string damage(size_t writable) const {
        for (size_t i = 0; i < memory_.size(); i++) {
            if (memory_[i] == before_[i] || (i >= start_ && i < start_ + writable)) {
                continue;
            }
            if (i < start_) {
                return "wrote " + std::to_string(start_ - i) + " bytes before the start of";
            }
            return (i < start_ + size_ ? "changed byte " : "wrote past the end, at byte ") +
                   std::to_string(i - start_) + " of";
        }
        return "";
    }

  private:
    static constexpr size_t CANARY = 4096;
    size_t size_;
    Bytes memory_;
    Bytes before_;
    size_t start_ = 0;
};

Values filled(uint8_t byte) {
    Values values;
    for (size_t f = 0; f < FIELDS; f++) {
        values[f].assign(subject.bytes[f], byte);
    }
    return values;
}

struct Outcome {
    int status = 0;
    std::string damage;       // to a canary
    std::string input_damage; // to an input
};

// Calls one operation on guarded copies of `values`, and copies its outputs back.
Outcome call(operation op, Values &values, uint64_t coins, size_t offset = 0) {
    std::vector<Guarded> guarded;
    guarded.reserve(FIELDS);
    buffers b{};
    for (size_t f = 0; f < FIELDS; f++) {
        b.of[f] = guarded.emplace_back(values[f], offset, coins + f).data();
    }
    coins_seed(coins * OPERATIONS + op);
    Outcome outcome;
    outcome.status = plugin_call(&subject, op, &b);
    for (size_t f = 0; f < FIELDS; f++) {
        const auto describe = [&](const std::string &what) {
            return what.empty()
                       ? what
                       : std::string(OPERATION_NAMES[op]) + " " + what + " " + FIELD_NAMES[f];
        };
        if (outcome.damage.empty()) {
            outcome.damage = describe(guarded[f].damage(subject.bytes[f]));
        }
        if ((WRITES[op] >> f & 1) != 0) {
            values[f] = guarded[f].contents();
        } else if (outcome.input_damage.empty() && guarded[f].contents() != values[f]) {
            outcome.input_damage = describe(guarded[f].damage(0));
        }
    }
    return outcome;
}

// Keys, a ciphertext and the sender's secret.
Values exchange(uint64_t coins, size_t offset = 0, uint8_t prefill = 0) {
    Values values = filled(prefill);
    call(KEYPAIR, values, coins, offset);
    call(ENC, values, coins, offset);
    return values;
}

Bytes decapsulate(Values values, size_t offset = 0, uint8_t prefill = 0) {
    values[SS].assign(subject.bytes[SS], prefill);
    call(DEC, values, seed, offset);
    return values[SS];
}

Values damaged(Values values) {
    values[CT][values[CT].size() / 2] ^= 1;
    return values;
}

std::string first_difference(const Bytes &a, const Bytes &b) {
    return "byte " + std::to_string(std::mismatch(a.begin(), a.end(), b.begin()).first - a.begin());
}

// The driver shows the text after the marker as the finding.
#define REQUIRE(condition) ASSERT_TRUE(condition) << "finding: "

// The driver shows this when the test passes or is skipped.
void summarise(const std::string &text) {
    testing::Test::RecordProperty("summary", text);
}

// Code with a generator of its own cannot be asked to repeat itself.
bool is_replayable() {
    Values values = filled(0);
    call(KEYPAIR, values, seed);
    const bool keypair_draws = coins_drawn() > 0;
    call(ENC, values, seed);
    return keypair_draws && coins_drawn() > 0;
}

// Runs every operation, and dec once more on a rejected ciphertext.
std::vector<Outcome> every_path(uint64_t coins) {
    Values values = filled(0);
    std::vector<Outcome> outcomes;
    for (const operation op : {KEYPAIR, ENC, DEC}) {
        outcomes.push_back(call(op, values, coins));
    }
    values = damaged(values);
    outcomes.push_back(call(DEC, values, coins));
    return outcomes;
}

TEST(Kem, RoundTrips) {
    summarise("200, and no key, ciphertext or secret repeats");
    std::array<std::set<Bytes>, FIELDS> seen;
    for (uint64_t i = 0; i < 200; i++) {
        Values values = filled(0);
        REQUIRE(call(KEYPAIR, values, seed + i).status == 0) << "keypair returned an error";
        REQUIRE(call(ENC, values, seed + i).status == 0) << "enc returned an error";
        const Bytes sent = values[SS];
        values[SS].assign(sent.size(), 0xFF);
        REQUIRE(call(DEC, values, seed + i).status == 0) << "dec refused a valid ciphertext";
        REQUIRE(values[SS] == sent) << "the two shared secrets differ in round trip " << i;
        for (size_t f = 0; f < FIELDS; f++) {
            REQUIRE(seen[f].insert(values[f]).second)
                << FIELD_NAMES[f] << " repeats under new coins";
        }
    }
}

TEST(Kem, Canaries) {
    summarise("nothing is written within 4096 bytes of a buffer");
    for (uint64_t i = 0; i < 8; i++) {
        for (const Outcome &outcome : every_path(seed + i)) {
            REQUIRE(outcome.damage.empty()) << outcome.damage;
        }
    }
}

TEST(Kem, UnchangedInputs) {
    summarise("pk, sk and ct are only read");
    for (uint64_t i = 0; i < 8; i++) {
        for (const Outcome &outcome : every_path(seed + i)) {
            REQUIRE(outcome.input_damage.empty()) << outcome.input_damage;
        }
    }
}

TEST(Kem, OutputsWritten) {
    if (!is_replayable()) {
        summarise("it does not draw its coins from the loader's randombytes");
        GTEST_SKIP();
    }
    summarise("every byte of pk, sk, ct and ss follows from the coins");
    const Values zeros = exchange(seed, 0, 0x00);
    const Values ones = exchange(seed, 0, 0xFF);
    for (size_t f = 0; f < FIELDS; f++) {
        REQUIRE(zeros[f] == ones[f])
            << first_difference(zeros[f], ones[f]) << " of " << FIELD_NAMES[f]
            << " is not written, or not determined by the coins";
    }
}

TEST(Kem, MisalignedBuffers) {
    summarise("offsets 1 to 63");
    const bool replayable = is_replayable();
    const Values aligned = exchange(seed);
    for (size_t offset = 1; offset < 64; offset++) {
        const Values shifted = exchange(seed, offset);
        for (size_t f = 0; f < FIELDS; f++) {
            REQUIRE(!replayable || shifted[f] == aligned[f])
                << FIELD_NAMES[f] << " changes when the buffers are at offset " << offset;
        }
        REQUIRE(decapsulate(shifted, offset) == shifted[SS])
            << "the shared secrets differ when the buffers are at offset " << offset;
    }
}

// As in SUPERCOP, dec may be asked to write its secret over either input.
TEST(Kem, OverlappingBuffers) {
    summarise("ss over ct, and over sk");
    const Values valid = exchange(seed);
    for (const Values &values : {valid, damaged(valid)}) {
        Values apart = values;
        const bool writes = call(DEC, apart, seed).status == 0;
        for (const field over : {CT, SK}) {
            Values shared = values;
            shared[over].resize(std::max(subject.bytes[over], subject.bytes[SS]));
            const int status =
                subject.dec(shared[over].data(), shared[CT].data(), shared[SK].data());
            shared[over].resize(subject.bytes[SS]);
            REQUIRE((status == 0) == writes && (!writes || shared[over] == apart[SS]))
                << "dec gives another result when ss is at the address of " << FIELD_NAMES[over];
        }
    }
}

size_t equal_bytes(const Bytes &a, const Bytes &b) {
    size_t count = 0;
    for (size_t i = 0; i < a.size(); i++) {
        count += a[i] == b[i] ? 1 : 0;
    }
    return count;
}

// Replaces the key and ciphertext by those of the file, and returns its secrets.
std::vector<Bytes> read_expected(Values &values) {
    if (expected_path == "-") {
        return {};
    }
    FILE *file = open_file(expected_path.c_str(), "rb");
    const auto read = [&](field f) {
        Bytes bytes(subject.bytes[f]);
        if (fread(bytes.data(), 1, bytes.size(), file) != bytes.size()) {
            die("%s is too short", expected_path.c_str());
        }
        return bytes;
    };
    values[SK] = read(SK);
    values[CT] = read(CT);
    values[SS] = decapsulate(values);
    std::vector<Bytes> secrets(8 * subject.bytes[CT]);
    std::generate(secrets.begin(), secrets.end(), [&] { return read(SS); });
    close_file(file);
    return secrets;
}

TEST(Kem, EveryBitFlipped) {
    if (rejection == "none") {
        summarise("the scheme does not claim to reject");
        GTEST_SKIP();
    }
    Values values = exchange(seed);
    const std::vector<Bytes> expected = read_expected(values);
    summarise(std::to_string(8 * subject.bytes[CT]) + " flips, each " +
              (expected.empty() ? "rejected (there is no model to give the exact secret)"
                                : "giving the model's rejection secret"));
    std::set<Bytes> seen;
    for (size_t bit = 0; bit < 8 * subject.bytes[CT]; bit++) {
        const std::string where = "with bit " + std::to_string(bit % 8) + " of ciphertext byte " +
                                  std::to_string(bit / 8) + " flipped, dec ";
        Bytes ct = values[CT];
        Bytes ss(subject.bytes[SS]);
        ct[bit / 8] ^= static_cast<uint8_t>(1 << bit % 8);
        const int status = subject.dec(ss.data(), ct.data(), values[SK].data());

        REQUIRE(rejection != "implicit" || status == 0) << where << "reveals the rejection";
        REQUIRE(rejection != "explicit" || status != 0) << where << "does not return an error";
        REQUIRE(ss != values[SS]) << where << "gives the true secret";
        // Unrelated 32-byte secrets share this many bytes with probability below 2^-60.
        REQUIRE(equal_bytes(ss, values[SS]) < 3 + ss.size() / 4 || ss.size() < 16)
            << where << "gives part of the true secret";
        REQUIRE(status != 0 || seen.insert(ss).second) << where << "repeats a rejection secret";
        REQUIRE(expected.empty() || ss == expected[bit])
            << where << "differs from the model's rejection secret at "
            << first_difference(ss, expected[bit]);
    }
}

} // namespace

int main(int argc, char **argv) {
    testing::InitGoogleTest(&argc, argv);
    if (!GTEST_FLAG_GET(list_tests)) {
        arguments args = {argv + 1};
        seed = take_number(&args);
        rejection = take_text(&args);
        expected_path = take_text(&args);
        subject = plugin_load(&args);
    }
    return RUN_ALL_TESTS();
}
