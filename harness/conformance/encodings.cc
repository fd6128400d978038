// Other strings of bytes that decode to the same ciphertext. If dec takes one for the original, an
// attacker can have the challenge decapsulated.
#include <algorithm>
#include <numeric>
#include <random>

#include "declared.h"
#include "suite.h"

namespace {

// Valid ciphertexts under one key.
struct Samples {
    Values keys;
    std::vector<Bytes> ciphertexts;
    std::vector<Bytes> secrets;

    // Says what dec did wrong with a changed copy of sample i, or nothing.
    [[nodiscard]] std::string submit(size_t i, const Bytes &ct, const std::string &change) const {
        note_circumstance(change);
        Values values = {Bytes(), keys[SK], ct, Bytes(subject.bytes[SS])};
        const int status = call_plain(DEC, values, seed);
        if (values[SS] == secrets[i]) {
            return change + ", dec gives the true " +
                   (subject.encrypt != nullptr ? "message" : "secret");
        }
        return status == 0 && rejection == "explicit" ? change + ", dec does not return an error"
                                                      : "";
    }
};

Samples collect_samples() {
    Samples samples = {exchange(seed), {}, {}};
    Cases cases(32, std::clamp<size_t>((1 << 20) / subject.bytes[CT], 32, 1024), 300);
    for (uint64_t i = 0; cases.include(i); i++) {
        call_plain(ENC, samples.keys, seed + i);
        samples.ciphertexts.push_back(samples.keys[CT]);
        samples.secrets.push_back(samples.keys[SS]);
    }
    return samples;
}

// The ends come first, where a vector loop hands over to a scalar one.
std::vector<size_t> ends_first(size_t count) {
    constexpr size_t END = 4;
    std::vector<size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    if (count > 2 * END) {
        std::rotate(order.begin() + END, order.end() - END, order.end());
        std::shuffle(order.begin() + 2 * END, order.end(), std::mt19937_64(seed));
    }
    return order;
}

// Adds the modulus to each field in turn, in the sample where it is least. That is the likeliest
// to fit, and 0 + q finds a range check that is off by one.
std::string add_modulus(const Samples &samples, const Packing &packing, Cases cases,
                        size_t &tried) {
    const std::vector<size_t> order = ends_first(packing.count);
    for (size_t k = 0; cases.include(k); k++) {
        size_t chosen = 0;
        int64_t least = INT64_MAX;
        for (size_t i = 0; i < samples.ciphertexts.size(); i++) {
            if (const int64_t x = packing.get(samples.ciphertexts[i], order[k]); x < least) {
                least = x;
                chosen = i;
            }
        }
        const int64_t sum = least + static_cast<int64_t>(packing.modulus);
        if (!packing.fits(sum)) {
            continue;
        }
        Bytes ct = samples.ciphertexts[chosen];
        packing.set(ct, order[k], sum);
        const size_t byte = packing.byte_of(order[k], ct.size());
        std::string fault =
            samples.submit(chosen, ct,
                           "with " + std::to_string(packing.modulus) + " added to the " +
                               std::to_string(packing.width) + "-bit " +
                               (packing.big_endian ? "big-endian " : "") +
                               (packing.interleaved ? "interleaved " : "") +
                               "field that starts in ciphertext byte " + std::to_string(byte));
        if (!fault.empty()) {
            return fault;
        }
        tried++;
    }
    return "";
}

// The bits that are the same in every sample.
std::vector<size_t> padding_bits(const std::vector<Bytes> &ciphertexts) {
    Bytes varying(subject.bytes[CT]);
    for (const Bytes &ct : ciphertexts) {
        for (size_t i = 0; i < ct.size(); i++) {
            varying[i] |= static_cast<uint8_t>(ct[i] ^ ciphertexts[0][i]);
        }
    }
    std::vector<size_t> bits;
    for (size_t bit = 0; bit < 8 * varying.size(); bit++) {
        if ((varying[bit / 8] >> bit % 8 & 1) == 0) {
            bits.push_back(bit);
        }
    }
    return bits;
}

TEST(Rejection, OtherEncodings) {
    SKIP_UNLESS(rejection != "none", "the scheme does not claim to reject");
    const Samples samples = collect_samples();
    const size_t sample_count = samples.ciphertexts.size();

    const std::vector<size_t> padding = padding_bits(samples.ciphertexts);
    const std::vector<size_t> order = ends_first(padding.size());
    Cases padding_cases(16, padding.size(), 600);
    for (size_t k = 0; padding_cases.include(k); k++) {
        const size_t bit = padding[order[k]];
        Bytes ct = samples.ciphertexts[0];
        ct[bit / 8] ^= static_cast<uint8_t>(1 << bit % 8);
        const std::string fault =
            samples.submit(0, ct,
                           "with padding bit " + std::to_string(bit % 8) + " of ciphertext byte " +
                               std::to_string(bit / 8) + " flipped");
        REQUIRE(fault.empty()) << fault;
    }

    std::vector<Packing> packings = read_declared().packed_in_ct;
    const size_t declared = packings.size();
    for (Packing learnt : learn_packings(samples.ciphertexts)) {
        for (const uint64_t modulus : plausible_moduli(learnt, sample_count)) {
            learnt.modulus = modulus;
            packings.push_back(learnt);
        }
    }
    size_t tried = 0;
    for (size_t i = 0; i < packings.size(); i++) {
        // The later guesses are mostly the first one seen askew.
        const Cases cases(12, packings[i].count, i <= declared ? 200 : 12000);
        const std::string fault = add_modulus(samples, packings[i], cases, tried);
        REQUIRE(fault.empty()) << fault;
    }

    const std::string source = std::to_string(sample_count) + " ciphertexts";
    SKIP_UNLESS(tried > 0 || !padding.empty(),
                source + " show no padding, and no field with room for x + q");
    std::string summary = "dec rejects";
    if (tried > 0) {
        summary += " x + q in " + std::to_string(tried) + " trials (" +
                   (declared > 0 ? "the manifest gives " : source + " suggest ") +
                   packings[0].description() + ")" + (padding.empty() ? "" : ", and");
    }
    if (!padding.empty()) {
        summary += " each padding bit (" + padding_cases.count() + ")";
    }
    summarise(summary);
}

} // namespace
