// What the plug-in does with inputs that no honest party made.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <set>
#include <unistd.h>
#include <utility>

#include "suite.h"

namespace {

size_t equal_bytes(const Bytes &a, const Bytes &b) {
    size_t count = 0;
    for (size_t i = 0; i < a.size(); i++) {
        count += a[i] == b[i] ? 1 : 0;
    }
    return count;
}

// Unrelated 32-byte secrets share this many bytes with probability below 2^-60.
bool are_related(const Bytes &a, const Bytes &b) {
    return a.size() >= 16 && equal_bytes(a, b) >= 3 + a.size() / 4;
}

// Judges the answers to damaged ciphertexts, one by one and then together.
class Rejections {
  public:
    // `valid` has the true secret. Says what dec did wrong, or nothing.
    std::string submit(const Values &valid, const Bytes &ct) {
        Values values = {Bytes(), valid[SK], ct, Bytes(subject.bytes[SS])};
        const int status = call_plain(DEC, values, seed);
        const Bytes previous = std::exchange(secret_, values[SS]);
        if (status == WRONG_LENGTH) {
            return "gives a message of another length";
        }
        if (secret_ == valid[SS] || are_related(secret_, valid[SS])) {
            return secret_ == valid[SS] ? "gives the true secret" : "gives part of the true secret";
        }
        if (status != 0 ? rejection == "implicit" : rejection == "explicit") {
            return status != 0 ? "reveals the rejection" : "does not return an error";
        }
        true_secrets_.insert(valid[SS]);
        for (size_t i = 0; i < secret_.size(); i++) {
            always_true_[i] = always_true_[i] && secret_[i] == valid[SS][i];
        }
        if (status != 0) {
            return "";
        }
        for (size_t bit = 0; bit < ones_.size(); bit++) {
            ones_[bit] += secret_[bit / 8] >> bit % 8 & 1U;
        }
        if (!seen_.insert(secret_).second) {
            return "repeats a rejection secret";
        }
        return are_related(previous, secret_) ? "repeats part of a rejection secret" : "";
    }

    [[nodiscard]] const Bytes &secret() const {
        return secret_;
    }

    // Eight standard deviations come about with probability 2^-49 for each bit.
    [[nodiscard]] std::string pattern() const {
        const auto leaked = std::find(always_true_.begin(), always_true_.end(), true);
        if (true_secrets_.size() >= 10 && leaked != always_true_.end()) {
            return "every rejection gives byte " + std::to_string(leaked - always_true_.begin()) +
                   " of the true secret";
        }
        const auto n = static_cast<double>(seen_.size());
        for (size_t bit = 0; bit < ones_.size(); bit++) {
            if (std::abs(2.0 * ones_[bit] - n) > 8 * std::sqrt(n)) {
                return "bit " + std::to_string(bit % 8) + " of byte " + std::to_string(bit / 8) +
                       " is set in " + std::to_string(ones_[bit]) + " of " +
                       std::to_string(seen_.size()) + " rejection secrets";
            }
        }
        return "";
    }

  private:
    Bytes secret_;
    std::set<Bytes> seen_;
    std::set<Bytes> true_secrets_;
    std::vector<bool> always_true_ = std::vector<bool>(subject.bytes[SS], true);
    std::vector<unsigned> ones_ = std::vector<unsigned>(8 * subject.bytes[SS]);
};

struct Flips {
    std::vector<size_t> bytes;  // in the order to try them
    std::vector<Bytes> secrets; // the model's, eight for each
};

// The driver's file holds sk, ct, and then for each byte its position and its eight secrets.
Flips read_flips(const std::string &path, Values &values) {
    FILE *file = open_file(path.c_str(), "rb");
    const auto read = [&](field f) {
        Bytes bytes(subject.bytes[f]);
        if (fread(bytes.data(), 1, bytes.size(), file) != bytes.size()) {
            die("%s is too short", path.c_str());
        }
        return bytes;
    };
    values[SK] = read(SK);
    values[CT] = read(CT);
    values[SS] = decapsulate(values);
    Flips flips;
    for (uint32_t position = 0; fread(&position, sizeof position, 1, file) == 1;) {
        flips.bytes.push_back(position);
        std::generate_n(std::back_inserter(flips.secrets), 8, [&] { return read(SS); });
    }
    close_file(file);
    return flips;
}

// The bytes at both ends come first, where a comparison is most often cut short.
constexpr size_t END_BYTES = 16;

std::vector<size_t> flipping_order(size_t bytes) {
    std::vector<size_t> order(bytes);
    std::iota(order.begin(), order.end(), 0);
    if (bytes > 2 * END_BYTES) {
        std::rotate(order.begin() + END_BYTES, order.end() - END_BYTES, order.end());
        std::shuffle(order.begin() + 2 * END_BYTES, order.end(), std::mt19937_64(seed));
    }
    return order;
}

TEST(Rejection, EveryBitFlipped) {
    SKIP_UNLESS(rejection != "none", "the scheme does not claim to reject");
    Values values = exchange(seed);
    const std::string path = folder + "/flips";
    const bool has_model = access(path.c_str(), R_OK) == 0;
    const Flips flips =
        has_model ? read_flips(path, values) : Flips{flipping_order(subject.bytes[CT]), {}};
    Rejections rejections;
    Cases cases(16 * END_BYTES, 8 * subject.bytes[CT], 3);
    for (size_t i = 0; cases.include(i) && i / 8 < flips.bytes.size(); i++) {
        const size_t byte = flips.bytes[i / 8];
        const std::string where = "with bit " + std::to_string(i % 8) + " of ciphertext byte " +
                                  std::to_string(byte) + " flipped";
        note_circumstance(where);
        Bytes ct = values[CT];
        ct[byte] ^= static_cast<uint8_t>(1 << i % 8);
        const std::string fault = rejections.submit(values, ct);
        REQUIRE(fault.empty()) << where << ", dec " << fault;
        REQUIRE(!has_model || rejections.secret() == flips.secrets[i])
            << where << ", dec differs from the model's rejection secret at "
            << first_difference(rejections.secret(), flips.secrets[i]);
    }
    REQUIRE(rejections.pattern().empty()) << rejections.pattern();
    summarise(cases.count() + " flips, each " +
              (subject.encrypt != nullptr ? "refused"
               : has_model                ? "giving the model's secret"
                           : "rejected (there is no model to give the exact secret)"));
}

// A comparison that XORs or adds its differences lets two of them cancel, at the distance of its
// words. One that returns their value, not 0 or 1, goes wrong for some values only.
TEST(Rejection, ChangedBytes) {
    SKIP_UNLESS(rejection != "none", "the scheme does not claim to reject");
    Values values = exchange(seed);
    const size_t length = subject.bytes[CT];
    uint64_t random = seed;
    Rejections rejections;
    std::set<Bytes> tried;
    Cases cases(128, 1024, 120);
    for (uint64_t i = 0; cases.include(i); i++) {
        if (i % 8 == 0) {
            note_circumstance("");
            call(ENC, values, seed + i);
            tried = {values[CT]};
        }
        const size_t first = next_random(&random) % length;
        const size_t second = (first + (size_t{1} << next_random(&random) % 6)) % length;
        const auto bit = static_cast<uint8_t>(1 << next_random(&random) % 8);
        Bytes ct = values[CT];
        if (i % 4 == 0) {
            ct[first] = static_cast<uint8_t>(next_random(&random));
        } else if (i % 4 == 1) {
            ct[first] += bit;
            ct[second] -= bit;
        } else {
            ct[first] ^= bit;
            ct[second] ^= bit;
        }
        const std::string where = "with ciphertext byte " + std::to_string(first) +
                                  (i % 4 == 0 ? "" : " and byte " + std::to_string(second)) +
                                  " changed";
        note_circumstance(where);
        const std::string fault = tried.insert(ct).second ? rejections.submit(values, ct) : "";
        REQUIRE(fault.empty()) << where << ", dec " << fault;
    }
    REQUIRE(rejections.pattern().empty()) << rejections.pattern();
    summarise(cases.count() + " changes of one or two bytes, each rejected");
}

TEST(Rejection, KeyedRejection) {
    SKIP_UNLESS(rejection != "none", "the scheme does not claim to reject");
    Values first = damaged(exchange(seed));
    summarise("another key gives another secret, or an error, for the same invalid ciphertext");
    if (call(DEC, first, seed).status == 0) {
        Values second = first;
        call(KEYPAIR, second, seed + 1);
        REQUIRE(call(DEC, second, seed).status != 0 ||
                (first[SS] != second[SS] && !are_related(first[SS], second[SS])))
            << "two keys give the same rejection secret, so anyone can compute it";
    }
}

// Any answer will do, if it comes and stays within its buffer.
TEST(Rejection, HostileInputs) {
    const Values valid = exchange(seed);
    Cases cases(2, HOSTILE_KINDS);
    for (size_t kind = 0; cases.include(kind); kind++) {
        // A hash in the key may guard its later parts, so its first third is also replaced alone.
        for (const auto &[f, parts] : {std::pair{PK, 1U}, {CT, 1U}, {SK, 1U}, {SK, 3U}}) {
            const Hostile input = hostile(kind, subject.bytes[f] / parts);
            Values values = valid;
            std::copy(input.bytes.begin(), input.bytes.end(), values[f].begin());
            const std::string where = "with " + input.description + " in " +
                                      (parts == 1 ? "" : "the first third of ") + name(f);
            note_circumstance(where);
            const Outcome outcome = call(f == PK ? ENC : DEC, values, seed);
            REQUIRE(outcome.damage.empty()) << where << ", " << outcome.damage;
            REQUIRE(outcome.input_damage.empty()) << where << ", " << outcome.input_damage;
        }
    }
    summarise(cases.count() + " patterns in pk, sk and ct, with no crash and no hang");
}

} // namespace
