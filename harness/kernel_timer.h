// The samples of a kernel in a race.
#ifndef KEMBENCH_KERNEL_TIMER_H
#define KEMBENCH_KERNEL_TIMER_H

#include <algorithm>
#include <cstring>
#include <map>
#include <vector>

#include "counter.h"
#include "plugin.h"
#include "race.h"
#include "support.h"

// One kernel name across the candidates that offer it. A sample is a batch of calls, each on a
// state of its own with random operands, since the counter may be too coarse for one call.
class KernelTimer {
  public:
    KernelTimer(std::map<size_t, const kembench_kernel *> offers, uint64_t seed)
        : offers_(std::move(offers)), seed_(seed) {
        for (const auto &[candidate, kernel] : offers_) {
            stride_ = std::max(stride_, (kernel->state_bytes + 63) / 64 * 64);
        }
        const size_t most = std::clamp<size_t>(CACHE_BYTES / stride_, 1, MAX_BATCH);
        states_ = allocate(most * stride_);
        staged_ = allocate(most * stride_);

        uint64_t fastest = ENOUGH_TIME;
        for (const auto &[candidate, kernel] : offers_) {
            enter_candidate(candidate);
            uint64_t random = ~seed_;
            spares_[candidate] = allocate(stride_);
            memset(spares_[candidate], 0, stride_);
            kernel->load(spares_[candidate], draw_operands(*kernel, random));
            for (size_t trial = 0; trial < 3; trial++) {
                fastest = std::min(fastest, sample(candidate, trial));
            }
        }
        batch_ = std::clamp<size_t>(ENOUGH_TIME / std::max<uint64_t>(fastest, 1), 1, most);
    }

    uint64_t sample(size_t candidate, size_t index) {
        const kembench_kernel *kernel = offers_.at(candidate);
        uint64_t random = seed_ + index * 0x100000001;
        memset(staged_, 0, batch_ * stride_);
        for (size_t i = 0; i < batch_; i++) {
            kernel->load(staged_ + i * stride_, draw_operands(*kernel, random));
        }
        warm_up(*kernel, spares_.at(candidate));
        // One copy leaves the states in the cache alike, however they were loaded.
        memcpy(states_, staged_, batch_ * stride_);

        const uint64_t start = counter_read();
        for (size_t i = 0; i < batch_; i++) {
            kernel->run(states_ + i * stride_);
        }
        return counter_read() - start;
    }

    [[nodiscard]] size_t batch() const {
        return batch_;
    }

  private:
    static constexpr size_t CACHE_BYTES = 16384; // half of a small L1 cache
    static constexpr size_t MAX_BATCH = 32;
    static constexpr uint64_t ENOUGH_TIME = 8000;
    static constexpr uint64_t WARM_UP_NS = 10'000;

    // Loading is scalar work. After 15 microseconds of that, a Sapphire Rapids runs vector code at
    // a quarter of its speed for 2 more, which would charge a kernel for its load function. The
    // spare state has other operands, so no predictor learns the timed ones.
    void warm_up(const kembench_kernel &kernel, const uint8_t *spare) {
        const uint64_t start = nanoseconds();
        do {
            memcpy(states_, spare, stride_);
            kernel.run(states_);
        } while (nanoseconds() - start < WARM_UP_NS);
    }

    const int32_t *draw_operands(const kembench_kernel &kernel, uint64_t &random) {
        operands_.clear();
        for (const kembench_range &range : kernel.inputs) {
            const auto width = static_cast<uint64_t>(int64_t{range.max} - range.min + 1);
            for (int32_t i = 0; i < range.count; i++) {
                const auto offset =
                    static_cast<int64_t>((next_random(&random) >> 32) * width >> 32);
                operands_.push_back(static_cast<int32_t>(range.min + offset));
            }
        }
        return operands_.data();
    }

    std::map<size_t, const kembench_kernel *> offers_;
    uint64_t seed_;
    size_t stride_ = 64;
    size_t batch_ = 1;
    uint8_t *states_ = nullptr;
    uint8_t *staged_ = nullptr;
    std::map<size_t, uint8_t *> spares_;
    std::vector<int32_t> operands_;
};

#endif
