// A paired comparison as one Google Benchmark: an iteration is a round, in which every candidate
// runs one block of timed calls, in an order drawn anew.
#ifndef KEMBENCH_RACE_H
#define KEMBENCH_RACE_H

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

struct Comparison {
    std::string name;
    std::vector<size_t> candidates;
    size_t batch = 1; // calls in one sample
    // Prepares and checks untimed, and returns the counter's advance over sample `index`.
    std::function<uint64_t(size_t candidate, size_t index)> sample;
};

struct Schedule {
    size_t rounds;
    size_t block; // samples in a block; one more is taken first, to warm up, and dropped
    uint64_t seed;

    [[nodiscard]] size_t samples() const {
        return rounds * (block + 1);
    }
};

// Keeps the number of the candidate now running in a file, so that a crash or a hang has a name.
void track_candidate_in(const char *path);
void enter_candidate(size_t candidate);

// Runs the comparisons in order, and writes their samples as JSON.
void run_race(const std::vector<Comparison> &comparisons, Schedule schedule, const char *path);

#endif
