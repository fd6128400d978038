// What every file of tests needs. The driver runs each test in a process of its own, in this order
// of suites, and the last two only where they apply: Outputs, Memory, State, Rejection, Encryption,
// Reference. The suite Kernels runs under the sanitizers alone.
#ifndef KEMBENCH_SUITE_H
#define KEMBENCH_SUITE_H

#include <gtest/gtest.h>

#include "subject.h"
#include "witness.h"

// The driver shows the text after the marker as the finding.
#define REQUIRE(condition) ASSERT_TRUE(condition) << "finding: "

// The driver shows this when the test passes or is skipped.
inline void summarise(const std::string &text) {
    testing::Test::RecordProperty("summary", text);
}

#define SKIP_UNLESS(condition, reason)                                                             \
    if (!(condition)) {                                                                            \
        summarise(reason);                                                                         \
        GTEST_SKIP();                                                                              \
    }

#define SKIP_UNLESS_REPLAYABLE()                                                                   \
    SKIP_UNLESS(is_replayable(), "it does not draw its coins from the loader's randombytes")

#endif
