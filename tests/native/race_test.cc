// The race's warm-up, on a made-up clock.
#include <algorithm>
#include <gtest/gtest.h>

#include "../../harness/counter.h"
#include "../../harness/race.h"

namespace {

constexpr uint64_t CALL = 10'000;
constexpr Schedule SCHEDULE = {8, 5, 1};
uint64_t now;

} // namespace

uint64_t nanoseconds() {
    return now;
}

double counter_overhead() {
    return 0;
}

TEST(Race, TheWarmUpOutlastsAThrottleButNotForEver) {
    // Each block's first 20 calls take four times as long. Candidate 1 stays slow after round 0.
    size_t last_round = SIZE_MAX;
    size_t last_candidate = SIZE_MAX;
    size_t calls = 0;
    std::vector<uint64_t> timed[2];
    const auto sample = [&](size_t candidate, size_t index) {
        const size_t round = index / (SCHEDULE.block + 1);
        calls = round == last_round && candidate == last_candidate ? calls + 1 : 0;
        last_round = round;
        last_candidate = candidate;
        const uint64_t time = calls < 20 || (candidate == 1 && round > 0) ? 4 * CALL : CALL;
        if (index % (SCHEDULE.block + 1) != 0) {
            timed[candidate].push_back(time);
        }
        now += time;
        return time;
    };
    track_candidate_in("tracked");
    run_race({{"enc", {0, 1}, 1, sample}}, SCHEDULE, "samples.json");

    EXPECT_EQ(timed[0], std::vector<uint64_t>(40, CALL));
    EXPECT_EQ(std::count(timed[1].begin(), timed[1].end(), 4 * CALL), 35);
}
