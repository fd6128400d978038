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
#include "guarded.h"
#include "plugin.h"

namespace {

using Values = std::array<Bytes, FIELDS>;

plugin subject;
uint64_t seed;
std::string rejection;
std::string expected_path;

std::string name(size_t f) {
    return field_name(&subject, static_cast<field>(f));
}

int dec(uint8_t *ss, uint8_t *ct, uint8_t *sk) {
    const buffers b = {{nullptr, sk, ct, ss}};
    return plugin_call(&subject, DEC, &b);
}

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
            return what.empty() ? what
                                : std::string(OPERATION_NAMES[op]) + " " + what + " " + name(f);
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

TEST(Any, RoundTrips) {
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
            REQUIRE(seen[f].insert(values[f]).second) << name(f) << " repeats under new coins";
        }
    }
}

TEST(Any, Canaries) {
    summarise("nothing is written within 4096 bytes of a buffer");
    for (uint64_t i = 0; i < 8; i++) {
        for (const Outcome &outcome : every_path(seed + i)) {
            REQUIRE(outcome.damage.empty()) << outcome.damage;
        }
    }
}

TEST(Any, UnchangedInputs) {
    summarise("pk, sk and ct are only read");
    for (uint64_t i = 0; i < 8; i++) {
        for (const Outcome &outcome : every_path(seed + i)) {
            REQUIRE(outcome.input_damage.empty()) << outcome.input_damage;
        }
    }
}

TEST(Any, OutputsWritten) {
    if (!is_replayable()) {
        summarise("it does not draw its coins from the loader's randombytes");
        GTEST_SKIP();
    }
    summarise("every byte of pk, sk, ct and ss follows from the coins");
    const Values zeros = exchange(seed, 0, 0x00);
    const Values ones = exchange(seed, 0, 0xFF);
    for (size_t f = 0; f < FIELDS; f++) {
        REQUIRE(zeros[f] == ones[f]) << first_difference(zeros[f], ones[f]) << " of " << name(f)
                                     << " is not written, or not determined by the coins";
    }
}

TEST(Any, MisalignedBuffers) {
    summarise("offsets 1 to 63");
    const bool replayable = is_replayable();
    const Values aligned = exchange(seed);
    for (size_t offset = 1; offset < 64; offset++) {
        const Values shifted = exchange(seed, offset);
        for (size_t f = 0; f < FIELDS; f++) {
            REQUIRE(!replayable || shifted[f] == aligned[f])
                << name(f) << " changes when the buffers are at offset " << offset;
        }
        REQUIRE(decapsulate(shifted, offset) == shifted[SS])
            << "the shared secrets differ when the buffers are at offset " << offset;
    }
}

// As in SUPERCOP, dec may be asked to write its secret over either input.
TEST(Any, OverlappingBuffers) {
    summarise("ss over ct, and over sk");
    const Values valid = exchange(seed);
    for (const Values &values : {valid, damaged(valid)}) {
        Values apart = values;
        const bool writes = call(DEC, apart, seed).status == 0;
        for (const field over : {CT, SK}) {
            Values shared = values;
            shared[over].resize(std::max(subject.bytes[over], subject.bytes[SS]));
            const int status = dec(shared[over].data(), shared[CT].data(), shared[SK].data());
            shared[over].resize(subject.bytes[SS]);
            REQUIRE((status == 0) == writes && (!writes || shared[over] == apart[SS]))
                << "dec gives another result when ss is at the address of " << name(over);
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

TEST(Any, EveryBitFlipped) {
    if (rejection == "none") {
        summarise("the scheme does not claim to reject");
        GTEST_SKIP();
    }
    Values values = exchange(seed);
    const std::vector<Bytes> expected = read_expected(values);
    summarise(std::to_string(8 * subject.bytes[CT]) + " flips, each " +
              (subject.encrypt != nullptr ? "refused"
               : expected.empty()         ? "rejected (there is no model to give the exact secret)"
                                          : "giving the model's rejection secret"));
    std::set<Bytes> seen;
    for (size_t bit = 0; bit < 8 * subject.bytes[CT]; bit++) {
        const std::string where = "with bit " + std::to_string(bit % 8) + " of ciphertext byte " +
                                  std::to_string(bit / 8) + " flipped, dec ";
        Bytes ct = values[CT];
        Bytes ss(subject.bytes[SS]);
        ct[bit / 8] ^= static_cast<uint8_t>(1 << bit % 8);
        const int status = dec(ss.data(), ct.data(), values[SK].data());

        REQUIRE(status != WRONG_LENGTH) << where << "gives a message of another length";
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

struct Crypted {
    int status;
    Bytes out;
    std::string damage;
};

// Calls encrypt or open with `room` bytes for the output, which may be at the input's address.
Crypted crypt(encrypt_function *function, Bytes in, const Bytes &key, size_t room, bool in_place) {
    Bytes initial = in_place ? in : Bytes();
    initial.resize(std::max(room, initial.size()));
    Guarded out(initial, 1, seed);
    unsigned long long length = 0;
    coins_seed(seed);
    const int status =
        function(out.data(), &length, in_place ? out.data() : in.data(), in.size(), key.data());
    Bytes written = out.contents();
    written.resize(status == 0 ? std::min<size_t>(length, room + 1) : 0);
    return {status, written, out.damage(room)};
}

TEST(Encryption, MessageLengths) {
    const size_t longest = subject.bytes[SS];
    summarise("0 to " + std::to_string(longest) + " bytes, in place too");
    const Values values = exchange(seed);
    // Every length at both ends, and a stride between them.
    for (size_t length = 0; length <= longest;
         length += length < 300 || length + 1000 > longest ? 1 : 701) {
        const Bytes m(values[SS].data(), values[SS].data() + length);
        for (const bool in_place : {false, true}) {
            const std::string what =
                "a message of " + std::to_string(length) + " bytes" + (in_place ? " in place" : "");
            const Crypted ct = crypt(subject.encrypt, m, values[PK], subject.bytes[CT], in_place);
            REQUIRE(ct.status == 0) << "enc refuses " << what;
            REQUIRE(ct.damage.empty()) << "enc " << ct.damage << " ct, for " << what;
            const Crypted back = crypt(subject.open, ct.out, values[SK], longest, in_place);
            REQUIRE(back.damage.empty()) << "dec " << back.damage << " m, for " << what;
            REQUIRE(back.status == 0 && back.out == m) << "dec does not recover " << what;
        }
    }
}

TEST(Encryption, WrongLengths) {
    summarise("a message that is too long, and a shortened or extended ciphertext, are refused");
    const Values values = exchange(seed);
    for (const size_t excess : {1U, 256U, 65536U}) {
        const Bytes m(subject.bytes[SS] + excess);
        const Crypted ct = crypt(subject.encrypt, m, values[PK], subject.bytes[CT] + excess, false);
        REQUIRE(ct.status != 0) << "enc accepts a message of " << m.size() << " bytes";
    }
    for (const size_t length : {size_t{0}, subject.bytes[CT] - 1, subject.bytes[CT] + 1}) {
        Bytes ct = values[CT];
        ct.resize(length);
        const Crypted back = crypt(subject.open, ct, values[SK], subject.bytes[SS], false);
        REQUIRE(back.status != 0 || rejection == "none")
            << "dec accepts a ciphertext of " << length << " bytes";
        REQUIRE(back.damage.empty()) << "dec " << back.damage << " m";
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
