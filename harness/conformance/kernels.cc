// The kernels at the ends of their ranges, for the sanitizers to watch. `kat` judges the results.
#include "suite.h"

namespace {

// `random` is a fresh word; `place` counts the values of one operand.
struct Pattern {
    const char *description;
    size_t trials;
    int32_t (*value)(kembench_range range, size_t operand, size_t place, uint64_t random);
};

int32_t end_of(kembench_range range, uint64_t choice) {
    return choice % 2 == 0 ? range.min : range.max;
}

const Pattern PATTERNS[] = {
    {"least operands", 1, [](kembench_range r, size_t, size_t, uint64_t) { return r.min; }},
    {"greatest operands", 1, [](kembench_range r, size_t, size_t, uint64_t) { return r.max; }},
    {"opposite ends", 1,
     [](kembench_range r, size_t operand, size_t, uint64_t) { return end_of(r, operand + 1); }},
    {"alternating ends", 1,
     [](kembench_range r, size_t, size_t place, uint64_t) { return end_of(r, place); }},
    {"random ends", 32,
     [](kembench_range r, size_t, size_t, uint64_t random) { return end_of(r, random); }},
    {"random operands", 8,
     [](kembench_range r, size_t, size_t, uint64_t random) {
         const auto size = static_cast<uint64_t>(int64_t{r.max} - r.min + 1);
         return static_cast<int32_t>(r.min + static_cast<int64_t>(random % size));
     }},
};

void run(const kembench_kernel &kernel, const Pattern &pattern, uint64_t *random) {
    std::vector<int32_t> operands;
    for (size_t i = 0; i < KEMBENCH_MAX_OPERANDS; i++) {
        for (size_t place = 0; place < static_cast<size_t>(kernel.inputs[i].count); place++) {
            operands.push_back(pattern.value(kernel.inputs[i], i, place, next_random(random)));
        }
    }
    std::vector<int32_t> output(static_cast<size_t>(kernel.output.count));
    Bytes state(kernel.state_bytes);
    kernel.load(state.data(), operands.data());
    kernel.run(state.data());
    kernel.store(output.data(), state.data());
}

TEST(Kernels, RangeEnds) {
    summarise(std::to_string(subject.kernel_count) + " kernels");
    // The first stream is the same in every run, so what it finds is found under every seed.
    for (uint64_t random : {uint64_t{0}, seed}) {
        for (size_t k = 0; k < subject.kernel_count; k++) {
            const kembench_kernel &kernel = subject.kernels[k];
            for (const Pattern &pattern : PATTERNS) {
                note_circumstance(std::string("kernel ") + kernel.name + ", with " +
                                  pattern.description);
                for (size_t trial = 0; trial < pattern.trials; trial++) {
                    note_operation("it");
                    run(kernel, pattern, &random);
                }
            }
        }
    }
}

} // namespace
