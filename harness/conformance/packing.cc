#include "packing.h"

#include <algorithm>
#include <cmath>

namespace {

// A field and its offset within a byte fit one word.
constexpr unsigned WIDEST = 56;
constexpr size_t MOST_GAPS = 24; // for each format
constexpr size_t MOST_RUNS = 48;
constexpr size_t SHORTEST_RUN = 4; // the top of any field is also the top of a few of other widths

// The natural logarithm of the odds against chance that a run must have. A wrong guess costs only
// time, since no changed ciphertext may give the true secret.
constexpr unsigned LEAST_EVIDENCE = 30;

// For so many numbers below `bound`, where each had `room`.
double evidence(uint64_t bound, uint64_t room, size_t numbers) {
    return std::log(static_cast<double>(room) / static_cast<double>(bound)) *
           static_cast<double>(numbers);
}

size_t bit_within_byte(size_t bit, bool big_endian) {
    return big_endian ? 7 - bit % 8 : bit % 8;
}

size_t stored_byte(size_t byte, size_t length, bool interleaved) {
    const size_t rows = length / 32;
    if (!interleaved || byte >= 32 * rows) {
        return byte;
    }
    const size_t word = byte / 2;
    return 32 * (word % rows) + 2 * (word / rows) + byte % 2;
}

struct Format {
    bool big_endian;
    bool is_signed;
    bool interleaved;
};

constexpr Format FORMATS[] = {{false, false, false},
                              {true, false, false},
                              {false, true, false},
                              {true, true, false},
                              {false, false, true}};

// For each bit, the greatest number in any sample that has its highest bit there, aligned to the
// top of a word. Its first w bits are the greatest value of a field of w bits, whatever w is.
struct Maxima {
    Format format;
    std::vector<uint64_t> from_bit; // negative numbers are complemented
};

Maxima find_maxima(const std::vector<Bytes> &samples, Format format) {
    const auto [big_endian, is_signed, interleaved] = format;
    const size_t length = samples[0].size();
    std::vector<uint64_t> maxima(8 * length);
    for (const Bytes &sample : samples) {
        uint64_t word = 0;
        for (size_t i = 0; i < length; i++) {
            const size_t byte = big_endian ? length - 1 - i : i;
            word = word >> 8 | uint64_t{sample[stored_byte(byte, length, interleaved)]} << 56;
            for (unsigned shift = 0; shift < 8; shift++) {
                const uint64_t number = word << shift;
                const uint64_t sign = is_signed ? 0 - (number >> 63) : 0;
                uint64_t &maximum = maxima[8 * byte + (big_endian ? shift : 7 - shift)];
                maximum = std::max(maximum, number ^ sign);
            }
        }
    }
    return {format, maxima};
}

// A run that may be a packing.
struct Candidate {
    Packing packing;
    double evidence;
};

// Of the fields of `region`, which may take `region.modulus` values, the run whose smaller maximum
// chance explains least. It is the largest rectangle under a histogram.
Candidate best_run(const Maxima &maxima, const Packing &region, size_t samples) {
    const auto values_taken = [&](size_t i) {
        const size_t start = region.first_bit + i * region.width;
        const size_t top = region.big_endian ? start : start + region.width - 1;
        const uint64_t maximum = maxima.from_bit[top] >> (64 - region.width);
        return region.is_signed ? 2 * maximum + 1 : maximum + 1;
    };
    // Less than a quarter of the room is padding, or the lower part of a wider field, unless the
    // fields are whole words.
    const uint64_t least = region.width % 16 == 0 ? 3 : (uint64_t{1} << region.width) / 4 + 2;
    Candidate best = {region, 0};
    std::vector<std::pair<size_t, uint64_t>> open; // first field and bound, with falling bounds
    for (size_t i = 0; i <= region.count; i++) {
        const uint64_t taken = i < region.count ? values_taken(i) : UINT64_MAX;
        size_t first = i;
        for (; !open.empty() && open.back().second <= taken; open.pop_back()) {
            first = open.back().first;
            const uint64_t bound = open.back().second;
            if (i - first < SHORTEST_RUN || bound < least ||
                bound + (region.is_signed ? 1 : 0) >= region.modulus) {
                continue;
            }
            const double odds = evidence(bound, region.modulus, (i - first) * samples);
            if (odds > best.evidence) {
                best = {region, odds};
                best.packing.first_bit += first * region.width;
                best.packing.count = i - first;
                best.packing.modulus = bound;
            }
        }
        open.emplace_back(first, taken);
    }
    return best;
}

// Bits [begin, end) that no run has claimed.
struct Gap {
    size_t begin;
    size_t end;
};

Candidate best_run_of_any_format(const Maxima &maxima, Gap gap, size_t samples) {
    Candidate best = {};
    for (unsigned width = 2; width <= WIDEST; width++) {
        for (size_t first = gap.begin; first < gap.begin + width && first < gap.end; first++) {
            const Packing region = {first,
                                    (gap.end - first) / width,
                                    width,
                                    uint64_t{1} << width,
                                    maxima.format.big_endian,
                                    maxima.format.is_signed,
                                    maxima.format.interleaved};
            const Candidate candidate = best_run(maxima, region, samples);
            best = candidate.evidence > best.evidence ? candidate : best;
        }
    }
    return best;
}

// The best run of each gap in turn, and within it those of the same format and a smaller modulus.
void add_runs(std::vector<Candidate> &runs, const Maxima &maxima, size_t samples) {
    std::vector<Gap> gaps = {{0, maxima.from_bit.size()}};
    for (size_t i = 0; i < gaps.size() && i < MOST_GAPS; i++) {
        const Gap gap = gaps[i];
        const Candidate run = best_run_of_any_format(maxima, gap, samples);
        if (run.evidence < LEAST_EVIDENCE) {
            continue;
        }
        runs.push_back(run);
        for (Candidate inner = best_run(maxima, run.packing, samples);
             inner.evidence >= LEAST_EVIDENCE; inner = best_run(maxima, inner.packing, samples)) {
            const Packing &found = inner.packing;
            runs.push_back({found, evidence(found.modulus, uint64_t{1} << found.width,
                                            found.count * samples)});
        }
        gaps.push_back({gap.begin, run.packing.first_bit});
        gaps.push_back({run.packing.first_bit + run.packing.count * run.packing.width, gap.end});
    }
}

bool is_small_prime(uint64_t n) {
    for (uint64_t divisor = 2; divisor * divisor <= n; divisor++) {
        if (n % divisor == 0) {
            return false;
        }
    }
    return true;
}

uint64_t power(uint64_t base, unsigned exponent) {
    uint64_t result = 1;
    for (unsigned i = 0; i < exponent; i++) {
        result *= base;
    }
    return result;
}

} // namespace

size_t Packing::byte_of(size_t i, size_t length) const {
    return stored_byte((first_bit + i * width) / 8, length, interleaved);
}

int64_t Packing::get(const Bytes &bytes, size_t i) const {
    int64_t value = 0;
    for (unsigned k = 0; k < width; k++) { // from the highest bit
        const size_t bit = first_bit + i * width + (big_endian ? k : width - 1 - k);
        const int digit = bytes[stored_byte(bit / 8, bytes.size(), interleaved)] >>
                              bit_within_byte(bit, big_endian) &
                          1;
        value = 2 * value + (is_signed && k == 0 ? -digit : digit);
    }
    return value;
}

void Packing::set(Bytes &bytes, size_t i, int64_t value) const {
    const auto changes = static_cast<uint64_t>(value ^ get(bytes, i));
    for (unsigned k = 0; k < width; k++) { // from the lowest bit
        const size_t bit = first_bit + i * width + (big_endian ? width - 1 - k : k);
        bytes[stored_byte(bit / 8, bytes.size(), interleaved)] ^=
            static_cast<uint8_t>((changes >> k & 1) << bit_within_byte(bit, big_endian));
    }
}

bool Packing::fits(int64_t value) const {
    return value < int64_t{1} << (is_signed ? width - 1 : width);
}

std::string Packing::description() const {
    return std::to_string(count) + (is_signed ? " signed" : "") +
           (interleaved ? " interleaved" : "") + (big_endian ? " big-endian" : "") + " fields of " +
           std::to_string(width) + " bits modulo " + std::to_string(modulus);
}

std::vector<Packing> learn_packings(const std::vector<Bytes> &samples) {
    // Each format is searched alone, as a wrong one may see more spare bits than the right one.
    std::vector<Candidate> runs;
    for (const Format format : FORMATS) {
        add_runs(runs, find_maxima(samples, format), samples.size());
    }
    std::sort(runs.begin(), runs.end(), [](const Candidate &a, const Candidate &b) {
        // Whole words look the same when interleaved.
        return a.evidence != b.evidence ? a.evidence > b.evidence
                                        : !a.packing.interleaved && b.packing.interleaved;
    });
    std::vector<Packing> packings(std::min(runs.size(), MOST_RUNS));
    for (size_t i = 0; i < packings.size(); i++) {
        packings[i] = runs[i].packing;
    }
    return packings;
}

std::vector<uint64_t> plausible_moduli(const Packing &learnt, size_t samples) {
    constexpr size_t MOST = 6;
    constexpr uint64_t GREATEST_PRIME = uint64_t{1} << 32;
    // Uniform residues may all stay this far below their modulus, and a field of the next part that
    // was taken for one of them may lie this far above it.
    const uint64_t least = learnt.modulus;
    const uint64_t doubt = LEAST_EVIDENCE * least / (learnt.count * samples);
    std::vector<uint64_t> moduli = {least};
    for (unsigned digits = 2; digits <= 6; digits++) { // several residues as digits of one field
        const double root = std::pow(static_cast<double>(least), 1.0 / digits);
        const uint64_t modulus = power(static_cast<uint64_t>(std::ceil(root)), digits);
        if (least < modulus && modulus <= least + doubt) {
            moduli.push_back(modulus);
        }
    }
    for (uint64_t step = 1; least < GREATEST_PRIME && step <= doubt && moduli.size() < MOST;
         step++) {
        for (const uint64_t q : {least + step, least - step}) {
            if (is_small_prime(q)) {
                moduli.push_back(q);
            }
        }
    }
    return moduli;
}
