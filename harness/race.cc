#include "race.h"

#include <algorithm>
#include <benchmark/benchmark.h>
#include <cinttypes>
#include <fcntl.h>
#include <map>
#include <random>
#include <sys/mman.h>
#include <unistd.h>

#include "counter.h"
#include "support.h"

namespace {

using Samples = std::map<size_t, std::vector<uint64_t>>;

volatile uint32_t *tracked;

// The samples are the result; the library's own means are not used.
class SilentReporter : public benchmark::BenchmarkReporter {
    bool ReportContext(const Context & /*context*/) override {
        return true;
    }
    void ReportRuns(const std::vector<Run> & /*runs*/) override {
    }
};

// Intel cores run at a quarter of their speed for a while when heavy vector code follows scalar
// code. That is the cost of the neighbour in the race, so the warm-up call repeats until it ends.
constexpr double THROTTLED = 2.25; // times the fastest call; a busy hyperthread costs up to 2
constexpr uint64_t PATIENCE_NS = 1'000'000;

void warm_up(const Comparison &comparison, size_t candidate, size_t index,
             const std::vector<uint64_t> &earlier) {
    const uint64_t fastest =
        earlier.empty() ? 0 : *std::min_element(earlier.begin(), earlier.end());
    const auto limit = static_cast<uint64_t>(THROTTLED * static_cast<double>(fastest));
    const uint64_t start = nanoseconds();
    while (comparison.sample(candidate, index) > limit && nanoseconds() - start < PATIENCE_NS) {
    }
}

void run_rounds(benchmark::State &state, const Comparison &comparison, const Schedule &schedule,
                std::mt19937_64 &random, Samples &samples) {
    std::vector<size_t> order = comparison.candidates;
    for (const size_t candidate : order) {
        samples[candidate].reserve(schedule.samples());
    }
    size_t first = 0;
    while (state.KeepRunning()) {
        const uint64_t start = nanoseconds();
        std::shuffle(order.begin(), order.end(), random);
        for (const size_t candidate : order) {
            std::vector<uint64_t> &kept = samples[candidate];
            enter_candidate(candidate);
            warm_up(comparison, candidate, first, kept);
            for (size_t i = 1; i <= schedule.block; i++) {
                kept.push_back(comparison.sample(candidate, first + i));
            }
        }
        first += schedule.block + 1;
        state.SetIterationTime(static_cast<double>(nanoseconds() - start) / 1e9);
    }
}

void write_comparison(FILE *out, const Comparison &comparison, const Samples &samples) {
    fprintf(out, R"({"name": "%s", "batch": %zu, "samples": {)", comparison.name.c_str(),
            comparison.batch);
    const char *separator = "";
    for (const auto &[candidate, times] : samples) {
        fprintf(out, "%s\"%zu\": [", separator, candidate);
        for (size_t i = 0; i < times.size(); i++) {
            fprintf(out, "%s%" PRIu64, i > 0 ? "," : "", times[i]);
        }
        fputc(']', out);
        separator = ", ";
    }
    fputs("}}", out);
}

} // namespace

void track_candidate_in(const char *path) {
    const int file = open(path, O_RDWR);
    void *page = mmap(nullptr, sizeof *tracked, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (page == MAP_FAILED) {
        die("cannot map %s", path);
    }
    tracked = static_cast<uint32_t *>(page);
}

void enter_candidate(size_t candidate) {
    *tracked = static_cast<uint32_t>(candidate);
}

void run_race(const std::vector<Comparison> &comparisons, Schedule schedule, const char *path) {
    std::mt19937_64 random(schedule.seed);
    std::vector<Samples> samples(comparisons.size());
    for (size_t i = 0; i < comparisons.size(); i++) {
        const auto body = [&, i](benchmark::State &state) {
            run_rounds(state, comparisons[i], schedule, random, samples[i]);
        };
        benchmark::RegisterBenchmark(comparisons[i].name.c_str(), body)
            ->UseManualTime()
            ->Repetitions(1)
            ->Iterations(static_cast<benchmark::IterationCount>(schedule.rounds));
    }
    SilentReporter reporter;
    if (!comparisons.empty()) {
        benchmark::RunSpecifiedBenchmarks(&reporter, "all");
    }

    FILE *out = open_file(path, "w");
    fprintf(out, R"({"overhead": %.2f, "comparisons": [)", counter_overhead());
    for (size_t i = 0; i < comparisons.size(); i++) {
        fputs(i > 0 ? ",\n" : "\n", out);
        write_comparison(out, comparisons[i], samples[i]);
    }
    fputs("]}\n", out);
    close_file(out);
}
