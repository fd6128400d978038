// The race's warm-ups, on a made-up clock.
#include <algorithm>
#include <gtest/gtest.h>

#include "../../harness/counter.h"
#include "../../harness/kernel_timer.h"
#include "../../harness/race.h"

namespace {

constexpr uint64_t CALL = 10'000;
constexpr Schedule SCHEDULE = {8, 5, 1};
uint64_t now;

} // namespace

uint64_t nanoseconds() {
    return now;
}

uint64_t counter_read() {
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

namespace {

constexpr uint64_t KERNEL_CALL = 100;
constexpr uint64_t THROTTLE_NS = 2'000;
uint64_t throttled_until;
std::vector<int32_t> operands_run;

// Only this one is long enough for the vector unit to fall asleep.
void slow_load(void *state, const int32_t *operands) {
    memcpy(state, operands, sizeof *operands);
    now += 50'000;
    throttled_until = now + THROTTLE_NS;
}

void quick_load(void *state, const int32_t *operands) {
    memcpy(state, operands, sizeof *operands);
}

void run_kernel(void *state) {
    operands_run.push_back(*static_cast<int32_t *>(state));
    now += now < throttled_until ? 4 * KERNEL_CALL : KERNEL_CALL;
}

kembench_kernel kernel_with(void (*load)(void *, const int32_t *)) {
    kembench_kernel kernel{};
    kernel.state_bytes = sizeof(int32_t);
    kernel.inputs[0] = {1, 0, INT32_MAX};
    kernel.load = load;
    kernel.run = run_kernel;
    return kernel;
}

} // namespace

TEST(Race, AKernelIsNotChargedForItsLoadFunction) {
    const kembench_kernel quick = kernel_with(quick_load);
    const kembench_kernel slow = kernel_with(slow_load);
    track_candidate_in("tracked");
    KernelTimer timer({{0, &quick}, {1, &slow}}, 1);
    EXPECT_EQ(timer.sample(0, 7), timer.batch() * KERNEL_CALL);

    operands_run.clear();
    EXPECT_EQ(timer.sample(1, 7), timer.batch() * KERNEL_CALL);
    for (size_t i = 1; i <= timer.batch(); i++) {
        const int32_t timed = operands_run[operands_run.size() - i];
        EXPECT_EQ(std::count(operands_run.begin(), operands_run.end(), timed), 1);
    }
}
