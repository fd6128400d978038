// Whether the keys and secrets are as random as the claimed strength needs.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <numeric>
#include <random>
#include <set>
#include <string_view>
#include <unordered_map>

#include "declared.h"
#include "key_parts.h"
#include "suite.h"

namespace {

constexpr size_t DEFAULT_STRENGTH = 128;

// An output that the coins must reach. Changes of the coins count only if their results differ from
// each other too, so that coins folded onto each other count once.
struct Target {
    std::string title;
    std::function<Bytes(const Values &)> select;
    std::set<Bytes> results;

    [[nodiscard]] size_t changes() const {
        return results.size() - 1;
    }
};

// One operation, whose coins from byte `first` on are its own.
struct Experiment {
    operation op;
    size_t first;
    size_t end;
    std::vector<Target> targets;

    [[nodiscard]] const Target &weakest() const {
        return *std::min_element(
            targets.begin(), targets.end(),
            [](const Target &a, const Target &b) { return a.changes() < b.changes(); });
    }

    // Inverts the coins, `width` bits at a time, until each target has changed `wanted` times or no
    // coins are left. Returns false if the time ran out first.
    bool run(const Values &usual, unsigned width, size_t wanted, uint64_t parts_of_allowance) {
        std::vector<size_t> order(8 * (end - first) / width);
        std::iota(order.begin(), order.end(), 0);
        std::shuffle(order.begin(), order.end(), std::mt19937_64(seed));
        for (Target &target : targets) {
            target.results = {target.select(usual)};
        }
        Cases cases(width == 8 ? 10 : 0, order.size(), parts_of_allowance);
        for (size_t i = 0; weakest().changes() < wanted && cases.include(i); i++) {
            const size_t bit = 8 * first + order[i] * width;
            Values values = usual;
            const auto mask = static_cast<uint8_t>(((1U << width) - 1) << bit % 8);
            call_plain(op, values, {seed, bit / 8, mask});
            for (Target &target : targets) {
                target.results.insert(target.select(values));
            }
        }
        return weakest().changes() >= wanted || cases.done() == order.size();
    }
};

// Results are kept as digests, since a public key may take megabytes.
Bytes digest(const Bytes &bytes) {
    const size_t hash =
        std::hash<std::string_view>()({reinterpret_cast<const char *>(bytes.data()), bytes.size()});
    Bytes result(sizeof hash);
    memcpy(result.data(), &hash, sizeof hash);
    return result;
}

Target whole(field f) {
    return {name(f), [f](const Values &values) { return digest(values[f]); }, {}};
}

std::vector<Experiment> experiments(const KeyParts &parts, size_t keypair_coins, size_t enc_coins) {
    // Coins that leave pk as it is, such as a rejection key, do not protect a ciphertext.
    const Target secret = {"the secret in sk",
                           [&parts](const Values &values) {
                               const bool is_new = values[PK] != parts.victim[PK];
                               return digest(parts.secret_of((is_new ? values : parts.victim)[SK]));
                           },
                           {}};
    std::vector<Experiment> all = {{KEYPAIR, 0, keypair_coins, {whole(PK), secret}}};
    if (subject.encrypt == nullptr) {
        all.push_back({ENC, 0, enc_coins, {whole(CT), whole(SS)}});
    } else if (enc_coins > subject.bytes[SS]) { // the message is drawn first
        all.push_back({ENC, subject.bytes[SS], enc_coins, {whole(CT)}});
    }
    return all;
}

// Whole bytes give an upper bound in an eighth of the calls, which is all that slow code has time
// for. Samplers discard coins, so not every bit need matter.
TEST(Outputs, CoinsUsed) {
    const Values usual = exchange(seed);
    SKIP_UNLESS_REPLAYABLE();
    const size_t keypair_coins = drawn(KEYPAIR);
    const size_t enc_coins = drawn(ENC);
    const KeyParts parts(usual);
    const size_t claimed = read_declared().strength;
    const size_t needed = claimed > 0 ? claimed : DEFAULT_STRENGTH;
    const size_t needed_bytes = (needed + 7) / 8;
    std::string coarse;
    std::string unmeasured;
    for (Experiment &experiment : experiments(parts, keypair_coins, enc_coins)) {
        const char *op = OPERATION_NAMES[experiment.op];
        const auto shortage = [&](const std::string &bits) {
            return experiment.weakest().title + " depends on " + bits + " of the " +
                   std::to_string(8 * (experiment.end - experiment.first)) + " bits that " + op +
                   " draws; " + std::to_string(needed) + " are needed " +
                   (claimed > 0 ? "for the claimed strength" : "where no strength is claimed");
        };
        if (!experiment.run(usual, 8, needed_bytes, 10)) {
            unmeasured += std::string(unmeasured.empty() ? "" : " and ") + op;
            continue;
        }
        const size_t bytes = experiment.weakest().changes();
        const std::string bound = shortage("at most " + std::to_string(8 * bytes));
        if (experiment.run(usual, 1, needed, bytes < needed_bytes ? 10 : 120)) {
            const size_t bits = experiment.weakest().changes();
            REQUIRE(bits >= needed)
                << shortage(bits == 0 ? "none" : "only " + std::to_string(bits));
        } else {
            REQUIRE(bytes >= needed_bytes) << bound;
            coarse += std::string(coarse.empty() ? "" : " and ") + op;
        }
    }
    SKIP_UNLESS(unmeasured.empty(), "too slow to find which coins matter in " + unmeasured);
    summarise("pk, the secret in sk and the outputs of enc each depend on " +
              std::to_string(needed) + " or more bits of coins" +
              (coarse.empty() ? "" : " (in the time allowed, whole bytes in " + coarse + ")"));
}

// How unlikely each byte of each key is, judged by the other keys. Secrets are often small or
// sparse numbers, so the length of a block says nothing about the chance that it repeats.
class Surprise {
  public:
    explicit Surprise(const std::vector<Bytes> &keys)
        : counts_(keys[0].size()), bits_(keys.size() + 1) {
        for (const Bytes &key : keys) {
            for (size_t i = 0; i < key.size(); i++) {
                counts_[i][key[i]]++;
            }
        }
        for (size_t count = 1; count <= keys.size(); count++) {
            bits_[count] = std::log2(static_cast<double>(keys.size()) / static_cast<double>(count));
        }
    }

    // In bits. A byte that repeats its neighbour may only extend a sign or a mask.
    [[nodiscard]] double of(const Bytes &key, size_t begin, size_t end) const {
        double sum = 0;
        for (size_t i = begin; i < end; i++) {
            sum += i > begin && key[i] == key[i - 1] ? 0 : bits_[counts_[i][key[i]]];
        }
        return sum;
    }

  private:
    std::vector<std::array<uint16_t, 256>> counts_;
    std::vector<double> bits_;
};

std::string byte_range(size_t begin, size_t end) {
    return "bytes " + std::to_string(begin) + " to " + std::to_string(end - 1);
}

// There are fewer than 2^30 places and pairs of keys. The rest is a margin for bytes that depend on
// each other, as in a sorted list.
constexpr double UNLIKELY_BITS = 160;

// Sorting the keys by their bytes from some place on makes the closest two neighbours.
std::string block_in_two_keys(const std::vector<Bytes> &keys) {
    const Surprise surprise(keys);
    const size_t length = keys[0].size();
    std::vector<const Bytes *> sorted;
    sorted.reserve(keys.size());
    for (const Bytes &key : keys) {
        sorted.push_back(&key);
    }
    for (size_t begin = 0; begin < length; begin += 4) {
        const size_t reach = std::min<size_t>(length - begin, 4096);
        std::sort(sorted.begin(), sorted.end(), [&](const Bytes *a, const Bytes *b) {
            return memcmp(a->data() + begin, b->data() + begin, reach) < 0;
        });
        for (size_t i = 1; i < sorted.size(); i++) {
            const uint8_t *a = sorted[i - 1]->data();
            const uint8_t *b = sorted[i]->data();
            const auto end = static_cast<size_t>(
                std::mismatch(a + begin, a + begin + reach, b + begin).first - a);
            if (surprise.of(*sorted[i], begin, end) >= UNLIKELY_BITS) {
                return byte_range(begin, end);
            }
        }
    }
    return "";
}

// A key may well hold a seed twice, and the longest seeds in use have 48 bytes.
constexpr size_t LONG_BLOCK = 49;

// Two places match if they hold equal bytes in every key. Constant and public ones are left out.
std::string block_twice_in_a_key(const std::vector<Bytes> &keys, const KeyParts &parts) {
    std::vector<size_t> places;
    std::string columns; // a digest for each of the places
    for (size_t i = 0; i < keys[0].size(); i++) {
        Bytes column;
        for (const Bytes &key : keys) {
            column.push_back(key[i]);
        }
        if (!parts.is_public(i) && !std::equal(column.begin() + 1, column.end(), column.begin())) {
            const Bytes hash = digest(column);
            places.push_back(i);
            columns.append(hash.begin(), hash.end());
        }
    }
    const auto view = [&](size_t first, size_t count) {
        return std::string_view(columns).substr(first * sizeof(size_t), count * sizeof(size_t));
    };
    std::unordered_map<std::string_view, size_t> seen;
    for (size_t second = 0; second + LONG_BLOCK <= places.size(); second++) {
        const size_t first = seen.emplace(view(second, LONG_BLOCK), second).first->second;
        if (first + LONG_BLOCK <= second) {
            size_t count = LONG_BLOCK;
            while (first + count < second && view(first + count, 1) == view(second + count, 1)) {
                count++;
            }
            return byte_range(places[first], places[first + count - 1] + 1) + " of sk equal " +
                   byte_range(places[second], places[second + count - 1] + 1);
        }
    }
    return "";
}

TEST(Outputs, DistinctSecrets) {
    const KeyParts parts(exchange(seed));
    Values forged = parts.victim;
    forged[SK] = parts.forged_key();
    note_circumstance("with the secret parts of another key in sk");
    REQUIRE(decapsulate(forged) != parts.victim[SS])
        << "the secret parts of one key open a ciphertext that was made for another";
    note_circumstance("");

    std::vector<Bytes> keys;
    Values values = filled(0);
    Cases cases(0, std::clamp<size_t>((1 << 21) / subject.bytes[SK], 16, 1024), 240);
    Cases slow_cases(3, 64, 30);
    for (uint64_t i = 0; cases.include(i) || slow_cases.include(i); i++) {
        call_plain(KEYPAIR, values, seed + i);
        keys.push_back(values[SK]);
    }
    const std::string among = std::to_string(keys.size()) + " keys";
    const std::string shared = block_in_two_keys(keys);
    REQUIRE(shared.empty()) << "two of " << among << " have the same " << shared
                            << " of sk, as if those came from a short seed";
    // Among few keys, the bytes of a sparse secret can match by chance.
    const std::string twice = keys.size() >= 16 ? block_twice_in_a_key(keys, parts) : "";
    REQUIRE(twice.empty()) << "in each of " << among << ", " << twice
                           << ", as if a nonce were used twice";
    summarise("no long block of sk repeats among " + among +
              (keys.size() >= 16 ? ", or within a key" : ", which is all that the time allowed"));
}

} // namespace
