// Whether the outputs are right: in themselves, and beside another implementation's.
#include <algorithm>
#include <set>

#include "suite.h"

namespace {

bool is_one_byte_repeated(const Bytes &bytes) {
    return bytes.size() >= 8 && std::equal(bytes.begin() + 1, bytes.end(), bytes.begin());
}

std::vector<size_t> constant_positions(const std::set<Bytes> &samples) {
    const Bytes &first = *samples.begin();
    std::vector<size_t> positions;
    for (size_t i = 0; i < first.size(); i++) {
        const auto agrees = [&](const Bytes &sample) { return sample[i] == first[i]; };
        if (std::all_of(samples.begin(), samples.end(), agrees)) {
            positions.push_back(i);
        }
    }
    return positions;
}

TEST(Outputs, RoundTrips) {
    std::array<std::set<Bytes>, FIELDS> seen;
    Cases cases(3, 200);
    for (uint64_t i = 0; cases.include(i); i++) {
        Values values = filled(0);
        REQUIRE(call(KEYPAIR, values, seed + i).status == 0) << "keypair returned an error";
        REQUIRE(call(ENC, values, seed + i).status == 0) << "enc returned an error";
        for (size_t f = 0; f < FIELDS; f++) {
            REQUIRE(!is_one_byte_repeated(values[f]))
                << "every byte of " << name(f) << " is " << int{values[f][0]};
            REQUIRE(seen[f].insert(values[f]).second) << name(f) << " repeats under new coins";
        }
        const Bytes sent = values[SS];
        values[SS].assign(sent.size(), 0xFF);
        REQUIRE(call(DEC, values, seed + i).status == 0) << "dec refused a valid ciphertext";
        REQUIRE(values[SS] == sent) << "the two shared secrets differ in round trip " << i;
    }
    // A format may have constant parts, but a secret has none. A random byte is the same ten times
    // with probability 2^-72.
    for (const field f : {PK, CT, SS}) {
        const std::vector<size_t> constant = constant_positions(seen[f]);
        const size_t allowed = f == SS && cases.done() >= 10 ? 0 : subject.bytes[f] * 3 / 4;
        REQUIRE(constant.size() <= allowed) << constant.size() << " bytes of " << name(f)
                                            << " never change, from byte " << constant[0];
    }
    summarise(cases.count() + ", and no key, ciphertext or secret repeats or is degenerate");
}

TEST(Outputs, OutputsWritten) {
    const Values zeros = exchange(seed, 0, 0x00);
    SKIP_UNLESS_REPLAYABLE();
    summarise("every byte of pk, sk, ct and ss follows from the coins");
    const Values ones = exchange(seed, 0, 0xFF);
    for (size_t f = 0; f < FIELDS; f++) {
        REQUIRE(zeros[f] == ones[f]) << first_difference(zeros[f], ones[f]) << " of " << name(f)
                                     << " is not written, or not determined by the coins";
    }
    for (Values values : {zeros, damaged(zeros)}) {
        const Bytes over_zeros = decapsulate(values);
        values[SS].assign(subject.bytes[SS], 0xFF);
        REQUIRE(call(DEC, values, seed).status != 0 || values[SS] == over_zeros)
            << "dec reports success, but " << first_difference(values[SS], over_zeros) << " of "
            << name(SS) << " is not written, or not determined by its inputs";
    }
}

// Says how the two implementations differ on these inputs, and leaves the subject's outputs.
std::string disagreement(operation op, Values &values, uint64_t coins, bool compare) {
    Values theirs = values;
    note_circumstance("in the other implementation");
    const bool they_accept = call_plain(op, theirs, coins, reference) == 0;
    note_circumstance("");
    const bool we_accept = call_plain(op, values, coins) == 0;
    if (we_accept != they_accept) {
        return std::string("only one ") + OPERATION_NAMES[op] + " returns an error";
    }
    for (size_t f = 0; compare && we_accept && f < FIELDS; f++) {
        if (values[f] != theirs[f]) {
            return std::string(OPERATION_NAMES[op]) + " differs at " +
                   first_difference(values[f], theirs[f]) + " of " + name(f);
        }
    }
    return "";
}

bool draw_alike(operation op, Values &values) {
    call_plain(op, values, seed, reference);
    const size_t theirs = drawn(op);
    call_plain(op, values, seed);
    return theirs > 0 && drawn(op) == theirs;
}

TEST(Reference, DifferentialRun) {
    Values values = filled(0);
    const bool alike[] = {draw_alike(KEYPAIR, values), draw_alike(ENC, values), true};
    Cases cases(4, SIZE_MAX, 1);
    for (uint64_t i = 0; cases.include(i); i++) {
        uint64_t random = seed + i;
        for (const operation op : {KEYPAIR, ENC, DEC}) {
            const std::string how = disagreement(op, values, seed + i, alike[op]);
            REQUIRE(how.empty()) << "in case " << i << ", " << how;
        }
        Hostile input = {"a flipped bit", values[CT]};
        if (i % 2 == 0 && i / 2 < HOSTILE_KINDS) {
            input = hostile(i / 2, subject.bytes[CT]);
        } else {
            input.bytes[next_random(&random) % input.bytes.size()] ^=
                static_cast<uint8_t>(1U << i / 2 % 8);
        }
        values[CT] = input.bytes;
        const std::string how = disagreement(DEC, values, seed + i, true);
        REQUIRE(how.empty()) << "in case " << i << ", on a ciphertext with " << input.description
                             << ", " << how;
    }
    summarise(
        std::to_string(cases.done()) + " cases agree" +
        (alike[KEYPAIR] && alike[ENC] ? "" : " in dec; the two draw their coins differently"));
}

} // namespace
